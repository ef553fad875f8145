#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "planner/planning/goal_parts.h"
#include "planner/runs/event.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot {

// A step whose body is out, with all that is expected of it as of that moment.
struct Dispatch {
  v1::Doubt record;  // As stored: the doubt that a crash would leave.
  int plan = 0;      // Which of the run's plans it belongs to.
  Call call;
  Changes predicted;
  Changes before;  // The old value of each predicted slot.
  std::vector<Slot> observed;
  Changes forgotten;
  std::vector<GoalPart> undoes;
  // The predicted slots that an earlier step's `+=` or `-=` has yet to move.
  std::vector<Slot> contested;
  bool repeats_execution = false;  // A body has already succeeded with this key.
  TimerId timer{};
  bool interruptible = false;
  std::string stop_reason;  // Empty until its body is told to stop.
};

// The change to `slot` among `changes`, which are in the order of their slots; or null.
inline const Change* FindChange(const Changes& changes, Slot slot) {
  const auto* const found = std::ranges::lower_bound(changes, slot, {}, &Change::slot);
  return found != changes.end() && found->slot == slot ? found : nullptr;
}

}  // namespace surefoot
