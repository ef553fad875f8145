#include "planner/semantics/state.h"

#include <algorithm>
#include <vector>

#include "planner/base/error.h"

namespace surefoot {

std::vector<Slot> State::RemoveObjects(std::span<const ObjectId> removed) {
  MoveTo(world_->WithoutObjects(removed));
  std::vector<Slot> gone;
  ForEachEntry([&](Slot slot, const Value&) {
    if (world_->IsRemoved(slot)) gone.push_back(slot);
  });
  for (const Slot slot : gone) Erase(slot);
  return gone;
}

absl::StatusOr<State> State::Renumbered() const {
  SUREFOOT_ASSIGN_OR_RETURN(const std::shared_ptr<const World> world,
                            World::Create(world_->shared_role(), world_->AddedObjects()));
  State renumbered(world);
  ForEach([&](Slot old, const Value& value) {
    Arguments keys = world_->KeysOf(old);
    for (ObjectId& key : keys) key = world->objects().Find(world_->ObjectName(key));
    const Slot slot = world->SlotOf(old.variable(), keys);
    // What is as the role has it stays shared with the role.
    if (!renumbered.Has(slot) || renumbered.Get(slot) != value) renumbered.Set(slot, value);
  });
  return renumbered;
}

void State::ForEach(Visitor visit) const {
  const std::vector<Variable>& variables = world_->role().vocabulary.variables;
  for (VariableId id = 0; id < std::ssize(variables); ++id) {
    if (variables[id].keys.empty()) visit(id, Get(id));
  }
  std::vector<std::pair<Slot, const Value*>> sorted;
  sorted.reserve(size() - variables.size());
  ForEachEntry([&](Slot slot, const Value& value) { sorted.emplace_back(slot, &value); });
  std::ranges::sort(sorted, {}, &std::pair<Slot, const Value*>::first);
  for (const auto& [slot, value] : sorted) visit(slot, *value);
}

}  // namespace surefoot
