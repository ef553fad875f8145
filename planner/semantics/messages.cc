#include "planner/semantics/messages.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace surefoot {

ObjectsByType FromMessage(const ObjectsMap& objects) {
  ObjectsByType result;
  for (const auto& [type, list] : objects) {
    result[type].assign(list.names().begin(), list.names().end());
  }
  return result;
}

absl::StatusOr<Changes> ReadReport(const StateMap& report, const World& world) {
  Changes changes;
  changes.reserve(report.size());
  for (const auto& [name, message] : report) {
    const absl::StatusOr<Slot> slot = world.FindSlot(name);
    if (!slot.ok()) return slot.status();
    absl::StatusOr<Value> value = FromMessage(message);
    if (!value.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(name), ": ", value.status().message()));
    }
    value = world.Fit(*slot, *std::move(value));
    if (!value.ok()) return value.status();
    changes.push_back({*slot, *std::move(value)});
  }
  std::ranges::sort(changes, {}, &Change::slot);
  const auto* const repeated = std::ranges::adjacent_find(changes, {}, &Change::slot);
  if (repeated != changes.end()) {
    return absl::InvalidArgumentError(Quoted(world.SlotName(repeated->slot)) +
                                      " is reported twice, with different spacing");
  }
  return changes;
}

void WriteChanges(const Changes& changes, const World& world, StateMap& out) {
  for (const auto& [slot, value] : changes) out[world.SlotName(slot)] = ToMessage(value);
}

void WriteState(const State& state, StateMap& out) {
  state.ForEach(
      [&](Slot slot, const Value& value) { out[state.world().SlotName(slot)] = ToMessage(value); });
}

}  // namespace surefoot
