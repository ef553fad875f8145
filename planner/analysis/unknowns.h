#pragma once

#include <vector>

#include "planner/semantics/state.h"

namespace surefoot {

// The unknown slots that leave `condition` unknown, in ascending order. Those in parts whose
// value is known regardless are left out.
std::vector<Slot> UnknownsBehind(const Expression& condition, const State& state);

}  // namespace surefoot
