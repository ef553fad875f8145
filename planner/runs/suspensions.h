// Invariants that reports break, and the actions that are suspended for it.

#pragma once

#include <optional>
#include <string>

#include "absl/time/time.h"
#include "planner/runs/dispatch.h"
#include "planner/runs/memory.h"

namespace surefoot {

// A report, as the change that it made.
struct Movement {
  const State& before;
  const State& after;
  const Changes& changes;  // In the order of their slots.
};

// Says which invariant the movement breaks, if any does. `last_step` is null if none has ended. Its
// action is suspended if it left a variable of that invariant other than predicted.
std::optional<std::string> JudgeInvariants(const Movement& movement, const Dispatch* last_step,
                                           absl::Time now, Memory& memory);

// Null if the action is not suspended.
const v1::Suspension* FindSuspension(const Action& action, const Memory& memory);

// Lifts the suspensions whose invariants hold again.
void LiftSuspensions(const State& state, Memory& memory);

}  // namespace surefoot
