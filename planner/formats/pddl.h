// PDDL as roles: a domain is a role, and a problem is objects, a state and a goal.
// docs/pddl.md says what is read and what is refused.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "planner/formats/role_file.h"
#include "planner/semantics/state.h"

namespace surefoot {

// Whether the text begins, after any comments, with `(`.
bool LooksLikePddl(std::string_view text);

// The role has no goals. Its actions cost what they add to `total-cost`, if there is one, or
// else 1.
RoleFile ReadPddlDomain(std::string_view text, std::string_view filename);

struct PddlProblem {
  // Errors: the domain's, then the problem's. If there are any, there is no state.
  Diagnostics diagnostics;
  Diagnostics warnings;  // About the problem. Show them to the user.
  // The domain's role, with the problem's metric as its costs, and one goal named `goal`. That goal
  // may name `objects`, so to serve the problem, take it out and give it to the instance.
  v1::Role definition;
  ObjectsByType objects;       // What an instance adds.
  std::optional<State> state;  // The initial state, in a world whose role has the goal.
};

PddlProblem ReadPddlProblem(std::string_view text, std::string_view filename,
                            std::string_view domain_text, std::string_view domain_filename);

// A plan in the format of the International Planning Competition.
std::string WritePddlPlan(std::span<const Call> steps, double cost, const World& world);

}  // namespace surefoot
