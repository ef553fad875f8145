// Invariants that reports break, and the actions that are suspended for it.

#pragma once

#include <string>
#include <vector>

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

struct BrokenInvariant {
  int invariant = 0;         // Its position among the role's.
  Slot slot;                 // One that the broken part reads, and that is most likely to blame.
  bool unpredicted = false;  // A step assigned that slot, and it is not as predicted.
  std::string description;
};

// One for each invariant that the movement breaks. `predicted` is what the steps that may be to
// blame were to assign, in the order of the slots.
std::vector<BrokenInvariant> FindBrokenInvariants(const Movement& movement,
                                                  const Changes& predicted);
bool IsStillBroken(const BrokenInvariant& broken, const State& state);
// The first of the role's that is false, whatever made it so; or null.
const Expression* FindFalseInvariant(const State& state);

void Suspend(const std::string& action, const BrokenInvariant& broken, const World& world,
             absl::Time now, Memory& memory);
// Null if the action is not suspended.
const v1::Suspension* FindSuspension(const Action& action, const Memory& memory);

// Lifts the suspensions whose invariants hold again.
void LiftSuspensions(const State& state, Memory& memory);

}  // namespace surefoot
