// What `check` has to say about a role that has no mistakes.

#pragma once

#include "planner/roles/diagnostics.h"
#include "planner/semantics/state.h"

namespace surefoot {

// Warnings and notes, with their field paths. Those that take a search start from `start`, a state
// of the role, and are left out if it is null.
Diagnostics Lint(const Role& role, const State* start);

}  // namespace surefoot
