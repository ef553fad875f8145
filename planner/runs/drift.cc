#include "planner/runs/drift.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "planner/runs/attempts.h"
#include "planner/runs/history.h"
#include "planner/semantics/messages.h"

namespace surefoot {
namespace {

v1::Value DriftValue(const Value& value) {
  if (!value.is_string() || value.as_string().size() <= kMaxMessageBytes) return ToMessage(value);
  return ToMessage(Value::String(Clipped(value.as_string(), kMaxMessageBytes)));
}

}  // namespace

void WriteDrift(const Dispatch& dispatch, const Changes& report, const State& state,
                v1::StepResult& out) {
  const Changes& predicted = dispatch.predicted;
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
    if (*sides.predicted == *sides.measured || state.world().VariableOf(slot).json ||
        std::ranges::binary_search(dispatch.observed, slot) ||
        FindChange(dispatch.forgotten, slot) != nullptr) {
      continue;
    }
    v1::Drift& drift = *out.add_drift();
    drift.set_variable(state.world().SlotName(slot));
    *drift.mutable_predicted() = DriftValue(*sides.predicted);
    *drift.mutable_measured() = DriftValue(*sides.measured);
  }
}

void MarkPending(const v1::Attempt& attempt, v1::StepResult& row) {
  if (!IsPending(attempt)) return;
  row.set_pending(true);
  absl::flat_hash_set<absl::string_view> unconfirmed;
  for (const v1::Effect& effect : attempt.unconfirmed()) unconfirmed.insert(effect.variable());
  const auto is_to_come = [&](const v1::Drift& one) {
    return unconfirmed.contains(one.variable());
  };
  auto& drift = *row.mutable_drift();
  drift.erase(std::remove_if(drift.begin(), drift.end(), is_to_come), drift.end());
}

}  // namespace surefoot
