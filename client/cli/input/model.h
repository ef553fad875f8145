#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/input/reading.h"
#include "planner/formats/role_file.h"
#include "planner/roles/state.h"
#include "surefoot/v1/instance_service.pb.h"

namespace surefoot::cli {

// A role, from a role file or a PDDL domain. With a PDDL problem, the role also has that
// problem's objects, goal and metric.
struct Model : RoleFile {
  std::optional<State> start;     // The problem's.
  ObjectsByType problem_objects;  // Which of the role's objects are the problem's.
};

// Each adds its files and their mistakes to `reading`. With mistakes, the model's role is null.
Model ReadModel(const v1::Source& source, Reading& reading);
Model ReadProblem(const v1::Source& domain, const v1::Source& problem, Reading& reading);

// Reads a role file, or a PDDL domain and problem, and shows their mistakes.
absl::StatusOr<Model> LoadModel(const std::vector<std::string>& files, bool json);

// Whether the text is PDDL that defines a problem.
bool IsPddlProblem(const v1::Source& source);

// A problem's model in the two parts that a server keeps: a role that all the problems with its
// metric share, and an instance of that role.
struct SplitProblem {
  v1::Role role;
  v1::Instance instance;
};
SplitProblem Split(const Model& problem);

// The state that the model starts in, with the objects and values of `changes` added.
absl::StatusOr<State> StateOf(const Model& model, const v1::Instance& changes = {});

}  // namespace surefoot::cli
