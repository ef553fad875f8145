// The findings that take a search from a state. Each is a proof.

#pragma once

#include "planner/roles/check_role.h"
#include "planner/semantics/state.h"

namespace surefoot {

// Actions that can never run.
Diagnostics FindingsOnActions(const State& start);

// Goals that cannot be reached, or that exclude each other.
Diagnostics FindingsOnGoals(const State& start);

// A `finish` that holds at once, or never can.
Diagnostics FindingsOnFinish(const State& start);

}  // namespace surefoot
