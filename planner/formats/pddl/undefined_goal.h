#pragma once

#include "absl/status/status.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot::pddl {

// The planner does nothing about a goal that is unknown. In PDDL, a goal on an undefined function
// just does not hold, and an `assign` may define it. So if the one goal of `definition` is unknown
// in `state`, this makes it false, with `known(…)`, and moves `state` to a role with that goal.
absl::Status RequireDefinedGoal(v1::Role& definition, State& state);

}  // namespace surefoot::pddl
