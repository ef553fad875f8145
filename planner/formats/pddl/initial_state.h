#pragma once

#include <span>

#include "planner/formats/pddl/symbols.h"
#include "planner/semantics/state.h"

namespace surefoot::pddl {

// Checks the items of `:init`, and sets them in `state` unless that is null.
void ReadInitialState(std::span<const Form> items, Symbols& symbols, Errors& errors, State* state);

}  // namespace surefoot::pddl
