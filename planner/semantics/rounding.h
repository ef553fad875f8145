// Agents compute in binary, where 100 - 99.9 is 0.09999999999999432. These read a reported double
// that is within rounding of what was expected as just that, so it is no drift and spoils no guard.

#pragma once

#include "planner/semantics/state.h"

namespace surefoot {

// For a report after `call`, which was `predicted` from `before`. Rounding is judged against the
// operands of each assignment. A slot with no prediction is expected to be as it was. Both lists
// are in the order of their slots.
void RoundToPrediction(const Call& call, const State& before, const Changes& predicted,
                       Changes& report);

// For any other report, in which each slot is expected to be as in `state`.
void RoundToState(const State& state, Changes& report);

}  // namespace surefoot
