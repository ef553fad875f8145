#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/input/reading.h"
#include "client/cli/input/situation.h"
#include "planner/formats/role_file.h"
#include "planner/semantics/state.h"

namespace surefoot::cli {

// A role, from a role file or a PDDL domain. With a PDDL problem, `definition` also has that
// problem's goal and metric, and `role` its objects as well.
struct LoadedRole : RoleFile {
  std::optional<State> start;  // The problem's.
  ObjectsByType problem_objects;
};

// Each adds its files and their mistakes to `reading`. With mistakes, `role` is null.
LoadedRole ReadRoleSource(const v1::Source& source, Reading& reading);
LoadedRole ReadProblem(const v1::Source& domain, const v1::Source& problem, Reading& reading);

// Reads a role file, or a PDDL domain and problem, and shows their mistakes.
absl::StatusOr<LoadedRole> LoadRole(const std::vector<std::string>& files, bool json);

// A loaded role in the two parts that a server keeps. All the problems with one metric share the
// role.
struct ServedRole {
  v1::Role role;
  Situation instance;
};
ServedRole Split(const LoadedRole& loaded);

// The state that the loaded role starts in, with the objects and values of `changes` added.
absl::StatusOr<State> StateOf(const LoadedRole& loaded, const Situation& changes = {});

}  // namespace surefoot::cli
