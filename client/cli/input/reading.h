#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "planner/roles/check_role.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot::cli {

// The files that a command has read, and what is to be said about them.
class Reading {
 public:
  std::vector<v1::Source> sources;
  Diagnostics diagnostics;

  // Passes over what was said before, as several scenarios may name one role.
  void Add(v1::Source source, const Diagnostics& found);
  int CountOf(v1::Severity severity) const;

 private:
  std::set<std::string> said_;
};

// Shows the diagnostics: with `json` as a CheckReport, and otherwise on standard error.
void PrintReading(const Reading& reading, bool json);

// Shows the diagnostics, and returns MistakesShown() if any is an error.
absl::Status RefuseMistakes(const Reading& reading, bool json);

}  // namespace surefoot::cli
