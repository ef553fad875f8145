#include "planner/runs/drift.h"

#include <algorithm>
#include <map>

#include "planner/semantics/messages.h"

namespace surefoot {

void WriteDrift(const Changes& predicted, const Changes& report, const State& state,
                v1::StepResult& out) {
  const auto same = [](const Change& a, const Change& b) {
    return a.slot == b.slot && a.value == b.value;
  };
  if (std::ranges::equal(predicted, report, same)) return;

  // A side that does not name the slot leaves it as it was.
  struct Sides {
    const Value* predicted;
    const Value* measured;
  };
  std::map<Slot, Sides> slots;
  for (const Change& change : predicted) {
    slots[change.slot] = {.predicted = &change.value, .measured = &state.Get(change.slot)};
  }
  for (const Change& change : report) {
    Sides& sides = slots.try_emplace(change.slot, Sides{&state.Get(change.slot)}).first->second;
    sides.measured = &change.value;
  }
  for (const auto& [slot, sides] : slots) {
    if (*sides.predicted == *sides.measured) continue;
    v1::Drift& drift = *out.add_drift();
    drift.set_variable(state.world().SlotName(slot));
    *drift.mutable_predicted() = ToMessage(*sides.predicted);
    *drift.mutable_measured() = ToMessage(*sides.measured);
  }
}

}  // namespace surefoot
