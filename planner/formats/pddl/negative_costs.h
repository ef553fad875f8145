#pragma once

#include "planner/formats/pddl/definition.h"
#include "planner/semantics/state.h"

namespace surefoot::pddl {

// Reports an action of `domain` that the initial state shows to have a negative cost. The planner
// uses no such step, so it could call a solvable problem unreachable.
void RefuseNegativeCosts(const Definition& domain, const State& state, Errors& errors);

}  // namespace surefoot::pddl
