// What `check` has to say about a role that has no mistakes.

#pragma once

#include "client/cli/input/model.h"

namespace surefoot::cli {

// Warnings and notes, with their field paths.
Diagnostics FindingsOn(const Model& model);

// Of those, only the ones on goals that cannot be reached from `start`.
Diagnostics FindingsOnGoals(const State& start);

}  // namespace surefoot::cli
