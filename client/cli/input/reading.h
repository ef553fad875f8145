#pragma once

#include <vector>

#include "absl/status/status.h"
#include "planner/roles/check_role.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot::cli {

// The files that a command has read, and what is to be said about them.
struct Reading {
  std::vector<v1::Source> sources;
  Diagnostics diagnostics;

  // Passes over a file that was added before, as several scenarios may name one role.
  void Add(v1::Source source, const Diagnostics& found);
  int CountOf(v1::Severity severity) const;
};

// Shows the diagnostics: with `json` as a CheckReport, and otherwise on standard error.
void PrintReading(const Reading& reading, bool json);

// If there are errors, shows the diagnostics and returns MistakesShown().
absl::Status RefuseMistakes(const Reading& reading, bool json);

}  // namespace surefoot::cli
