#include "server/services/role_change.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "planner/base/error.h"

namespace surefoot::server {
namespace {

absl::Status Incompatible(const std::string& instance, absl::string_view why) {
  return Error(v1::ERROR_REASON_ROLE_INCOMPATIBLE,
               absl::StrCat("the new version does not suit the instance `", instance, "`: ", why),
               {{"instance", instance}});
}

absl::Status WouldLoseState(const std::string& instance, absl::string_view why) {
  return Incompatible(instance, absl::StrCat(why, ". To accept the loss, set discard_state"));
}

// Why `world` has no place for the value, or OK.
absl::Status FindPlace(const NamedValue& value, const World& world) {
  const absl::StatusOr<Slot> slot = world.FindSlot(value.name);
  return slot.ok() ? world.Fit(*slot, value.value).status() : slot.status();
}

template <typename Strings>
bool Includes(const Strings& more, const Strings& fewer) {
  const absl::flat_hash_set<std::string> set(more.begin(), more.end());
  return std::ranges::all_of(fewer, [&](const std::string& one) { return set.contains(one); });
}

template <typename Item>
absl::flat_hash_map<std::string, const Item*> ByName(
    const google::protobuf::RepeatedPtrField<Item>& items) {
  absl::flat_hash_map<std::string, const Item*> named;
  for (const Item& item : items) named[item.name()] = &item;
  return named;
}

// How the state that a role can hold differs between two versions.
struct Reshaping {
  bool narrows = false;       // Some report would be taken by the old version, but not by the new.
  bool adds_objects = false;  // They may clash with an instance's own.
  std::string moved_default;  // A keyed variable whose entries would change unless reported.
};

Reshaping Compare(const RoleVersion& current, const RoleVersion& next) {
  Reshaping change;
  const auto types = ByName(next.stored.role().types());
  for (const v1::ObjectType& old : current.stored.role().types()) {
    const auto now = types.find(old.name());
    change.narrows |= now == types.end() || now->second->parent() != old.parent() ||
                      !Includes(now->second->objects(), old.objects());
  }
  const auto objects = [](const RoleVersion& version) {
    int count = 0;
    for (const v1::ObjectType& type : version.stored.role().types()) count += type.objects_size();
    return count;
  };
  change.adds_objects = objects(next) > objects(current);

  // The checked variables have the definitions' order, and the types that those may leave out.
  absl::flat_hash_map<std::string, int> positions;
  for (const Variable& variable : next.role->vocabulary.variables) {
    positions.emplace(variable.name, positions.size());
  }
  for (int i = 0; i < current.stored.role().state_size(); ++i) {
    const Variable& old = current.role->vocabulary.variables[i];
    const auto position = positions.find(old.name);
    if (position == positions.end()) {
      change.narrows = true;
      continue;
    }
    const Variable& now = next.role->vocabulary.variables[position->second];
    const v1::Variable& old_text = current.stored.role().state(i);
    const v1::Variable& new_text = next.stored.role().state(position->second);
    const bool takes_old_values =
        now.values.empty() || (!old.values.empty() && Includes(now.values, old.values));
    change.narrows |= now.type != old.type || (now.external && !old.external) ||
                      !takes_old_values || new_text.object_type() != old_text.object_type() ||
                      !std::ranges::equal(new_text.keys(), old_text.keys());
    if (!old.keys.empty() && now.initial != old.initial) change.moved_default = old.name;
  }
  return change;
}

// The initial values that the new version changes, as they were.
std::vector<NamedValue> ChangedInitialValues(const RoleVersion& current, const RoleVersion& next) {
  const State before(current.world);
  const State after(next.world);
  std::vector<NamedValue> changed;
  for (const NamedValue& difference : Differences(before, after)) {
    const absl::StatusOr<Slot> slot = before.world().FindSlot(difference.name);
    if (slot.ok()) changed.push_back({difference.name, before.Get(*slot)});
  }
  return changed;
}

absl::StatusOr<std::shared_ptr<const World>> NextWorld(
    Database& database, const InstanceHead& head, const std::shared_ptr<const RoleVersion>& next) {
  if (!head.has_definition) return next->world;
  absl::StatusOr<v1::Instance> definition = ReadDefinition(database, head.id);
  SUREFOOT_TRY(definition.status());
  const absl::StatusOr<Instance> instance = Instance::Create(head, next, *std::move(definition));
  if (!instance.ok()) return Incompatible(head.name, instance.status().message());
  return instance->state.shared_world();
}

absl::Status CarryOver(Database& database, const InstanceHead& head, ValuesByInstance& read_ahead,
                       const std::shared_ptr<const RoleVersion>& next, bool discard) {
  const absl::StatusOr<std::shared_ptr<const World>> world = NextWorld(database, head, next);
  SUREFOOT_TRY(world.status());
  const absl::StatusOr<std::vector<NamedValue>> values =
      read_ahead.empty() ? ReadValues(database, head.id) : std::move(read_ahead[head.id]);
  SUREFOOT_TRY(values.status());
  std::vector<std::string> placeless;
  for (const NamedValue& value : *values) {
    const absl::Status place = FindPlace(value, **world);
    if (place.ok()) continue;
    if (!discard) {
      return WouldLoseState(
          head.name, absl::StrCat("it has `", value.name, "` at ", ToString(value.value), ", but ",
                                  place.message()));
    }
    placeless.push_back(value.name);
  }
  if (!placeless.empty()) EraseValues(database, head.id, placeless);
  return absl::OkStatus();
}

}  // namespace

absl::Status CarryInstancesOver(Backend& backend, const std::shared_ptr<const RoleVersion>& current,
                                const std::shared_ptr<const RoleVersion>& next, bool discard) {
  constexpr int64_t kHeadsAtOnce = 128;
  constexpr char kRunning[] = "its live run may yet report what the new version has no place for";
  const std::string& role = current->role->name;
  absl::StatusOr<std::vector<InstanceHead>> heads = ListHeads(backend.database, role, "", 1);
  if (!heads.ok() || heads->empty()) return heads.status();

  const Reshaping change = Compare(*current, *next);
  if (!discard && !change.moved_default.empty()) {
    return WouldLoseState(heads->front().name,
                          absl::StrCat("the new initial value of `", change.moved_default,
                                       "` would change the entries that have the old one"));
  }
  const bool runs_matter = change.narrows && !discard;
  if (const std::string running = runs_matter ? backend.instances.FindRunning(role) : "";
      !running.empty()) {
    return WouldLoseState(running, kRunning);
  }
  for (const NamedValue& value : ChangedInitialValues(*current, *next)) {
    PinValue(backend.database, role, value);
  }
  while ((change.narrows || change.adds_objects) && !heads->empty()) {
    absl::StatusOr<ValuesByInstance> values = ReadValuesOfPage(backend.database, *heads);
    SUREFOOT_TRY(values.status());
    for (const InstanceHead& head : *heads) {
      if (runs_matter && !head.run_id.empty()) return WouldLoseState(head.name, kRunning);
      SUREFOOT_TRY(CarryOver(backend.database, head, *values, next, discard));
    }
    heads = ListHeads(backend.database, role, heads->back().name, kHeadsAtOnce);
    SUREFOOT_TRY(heads.status());
  }
  return absl::OkStatus();
}

}  // namespace surefoot::server
