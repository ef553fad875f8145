// Runs shell commands. Data reaches them as arguments and variables, never as part of their text.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace surefoot::cli {

using Variables = std::map<std::string, std::string>;

// The variables of this process.
Variables InheritedVariables();

struct ShellCommand {
  std::string text;
  std::vector<std::string> arguments;  // $1, $2 and so on.
  Variables environment;
  // Each gets its stream a line at a time, without the line's end. A very long line is cut up.
  std::function<void(absl::string_view)> on_output;
  std::function<void(absl::string_view)> on_error_output;
  // Asked often. Once true, the command and its children get SIGTERM, and soon after SIGKILL.
  std::function<bool()> should_stop;
};

struct ShellEnding {
  int status = 0;  // As the shell counts: 128 + N after signal N.
  bool stopped = false;
};

// Runs the command with /bin/sh, with no input and no terminal, until the shell exits. An error
// means that it did not start.
absl::StatusOr<ShellEnding> RunShell(const ShellCommand& command);

}  // namespace surefoot::cli
