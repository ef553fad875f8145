#include "planner/semantics/messages.h"

#include <algorithm>
#include <utility>

#include "planner/base/error.h"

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
    SUREFOOT_ASSIGN_OR_RETURN(const Slot slot, world.FindSlot(name));
    absl::StatusOr<Value> given = FromMessage(message);
    if (!given.ok()) return InvalidWithin(Quoted(name), given.status());
    SUREFOOT_ASSIGN_OR_RETURN(Value value, world.Fit(slot, *std::move(given)));
    changes.push_back({slot, std::move(value)});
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
