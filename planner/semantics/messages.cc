#include "planner/semantics/messages.h"

#include <algorithm>
#include <utility>

#include "planner/base/error.h"

namespace surefoot {
namespace {

const std::string& TypeNameOf(ObjectId object, const World& world) {
  return world.role().vocabulary.types[world.objects().TypeOf(object)].name;
}

void WriteAdded(ObjectId object, const World& world, v1::ObjectChanges& out) {
  (*out.mutable_added())[TypeNameOf(object, world)].add_names(world.ObjectName(object));
}

// The added objects of `world` that `other` does not have under the same type.
std::vector<ObjectId> AddedOnlyIn(const World& world, const World& other) {
  std::vector<ObjectId> only;
  for (const ObjectId object : world.objects().All()) {
    if (world.objects().IsDeclared(object)) continue;
    const ObjectId namesake = other.objects().Find(world.ObjectName(object));
    if (namesake == kNoObject || TypeNameOf(namesake, other) != TypeNameOf(object, world)) {
      only.push_back(object);
    }
  }
  return only;
}

v1::ObjectChanges ObjectChangesOf(std::span<const ObjectId> removed, const World& before,
                                  std::span<const ObjectId> added, const World& now) {
  v1::ObjectChanges changes;
  for (const ObjectId object : removed) changes.add_removed(before.ObjectName(object));
  for (const ObjectId object : added) WriteAdded(object, now, changes);
  return changes;
}

}  // namespace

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

void WriteAllObjects(const World& world, v1::ObjectChanges& out) {
  out.set_complete(true);
  for (const ObjectId object : world.objects().AddedSince(world.role().objects)) {
    WriteAdded(object, world, out);
  }
}

v1::ObjectChanges ObjectChangesSince(const World& before, const World& now) {
  return ObjectChangesOf(now.objects().RemovedSince(before.objects()), before,
                         now.objects().AddedSince(before.objects()), now);
}

v1::ObjectChanges ObjectChangesByName(const World& before, const World& now) {
  return ObjectChangesOf(AddedOnlyIn(before, now), before, AddedOnlyIn(now, before), now);
}

void WriteChanges(const Changes& changes, const World& world, StateMap& out) {
  for (const auto& [slot, value] : changes) out[world.SlotName(slot)] = ToMessage(value);
}

void WriteState(const State& state, StateMap& out) {
  state.ForEach(
      [&](Slot slot, const Value& value) { out[state.world().SlotName(slot)] = ToMessage(value); });
}

}  // namespace surefoot
