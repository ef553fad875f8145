// A bindings file after reading: a shell command for every action, and for some variables.

#pragma once

#include <map>
#include <string>

#include "absl/time/time.h"
#include "client/cli/input/loaded_role.h"
#include "client/cli/input/reading.h"

namespace surefoot::cli {

struct SensorCommand {
  std::string text;
  bool by_exit_status = false;  // Otherwise it prints the value.
  absl::Duration timeout = absl::Seconds(10);
};

struct Bindings {
  LoadedRole loaded;
  std::map<std::string, std::string> actions;
  std::map<std::string, SensorCommand> sensors;
  std::string on_doubt;  // Empty if there is none.
};

// The result means nothing if there are mistakes, which are added to `reading`.
Bindings ReadBindingsFile(const v1::Source& source, Reading& reading);

}  // namespace surefoot::cli
