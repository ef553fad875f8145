#include "server/instances/role_fit.h"

#include <algorithm>
#include <utility>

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

bool HasPlace(const NamedValue& value, const World& world) {
  const std::optional<Slot> slot = world.TryFindSlot(value.name);
  return slot && world.Fit(*slot, value.value).ok();
}

absl::Status WhyNoPlace(const NamedValue& value, const World& world) {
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

}  // namespace

RoleFit::RoleFit(RolePtr current, RolePtr next, bool discard)
    : current_(std::move(current)),
      next_(std::move(next)),
      discard_(discard),
      narrows_(current_ == nullptr) {
  if (!current_) return;
  CompareTypes();
  CompareVariables();
  CompareInitialValues();
}

void RoleFit::CompareTypes() {
  const auto types = ByName(next_->stored.role().types());
  for (const v1::ObjectType& old : current_->stored.role().types()) {
    const auto now = types.find(old.name());
    narrows_ |= now == types.end() || now->second->parent() != old.parent() ||
                !Includes(now->second->objects(), old.objects());
  }
}

// The checked variables have the definitions' order, and the types that those may leave out.
void RoleFit::CompareVariables() {
  const Vocabulary& vocabulary = next_->role->vocabulary;
  for (int i = 0; i < current_->stored.role().state_size(); ++i) {
    const Variable& old = current_->role->vocabulary.variables[i];
    const auto position = vocabulary.variable_ids.find(old.name);
    if (position == vocabulary.variable_ids.end()) {
      narrows_ = true;
      continue;
    }
    const Variable& now = vocabulary.variables[position->second];
    const v1::Variable& old_text = current_->stored.role().state(i);
    const v1::Variable& new_text = next_->stored.role().state(position->second);
    const bool takes_old_values =
        now.values.empty() || (!old.values.empty() && Includes(now.values, old.values));
    narrows_ |= now.type != old.type || (now.external && !old.external) || !takes_old_values ||
                new_text.object_type() != old_text.object_type() ||
                !std::ranges::equal(new_text.keys(), old_text.keys());
    if (!old.keys.empty() && now.initial != old.initial) moved_default_ = old.name;
  }
}

void RoleFit::CompareInitialValues() {
  const State before(current_->world);
  const State after(next_->world);
  for (const Slot changed : DifferencesByName(before, after)) {
    const std::string name = after.world().SlotName(changed);
    const std::optional<Slot> old = before.world().TryFindSlot(name);
    if (!old) continue;
    NamedValue pin = {name, before.Get(*old)};
    (HasPlace(pin, after.world()) ? pins_ : placeless_pins_).push_back(std::move(pin));
  }
}

absl::Status RoleFit::CheckAny(const std::string& instance) const {
  if (discard_ || moved_default_.empty()) return absl::OkStatus();
  return WouldLoseState(instance, absl::StrCat("the new initial value of `", moved_default_,
                                               "` would change the entries that have the old one"));
}

absl::Status RoleFit::CheckRunning(const std::string& instance) const {
  if (discard_ || !narrows_) return absl::OkStatus();
  return WouldLoseState(instance,
                        "its live run may yet report what the new version has no place for");
}

absl::StatusOr<std::vector<std::string>> RoleFit::Check(const InstanceRows& rows) const {
  const InstanceHead& head = rows.head;
  std::vector<std::string> placeless;
  if (!head.run_id.empty()) SUREFOOT_TRY(CheckRunning(head.name));
  const absl::StatusOr<Instance> instance = Instance::Create(head, next_, rows.definition);
  if (!instance.ok()) {
    // One that cannot be read as it is does not stand in the way.
    if (current_ && !Instance::Create(head, current_, rows.definition).ok()) return placeless;
    return Incompatible(head.name, instance.status().message());
  }

  const auto check = [&](const NamedValue& value) {
    if (HasPlace(value, instance->world())) return absl::OkStatus();
    placeless.push_back(value.name);
    if (discard_) return absl::OkStatus();
    return WouldLoseState(
        head.name, absl::StrCat("it has `", value.name, "` at ", ToString(value.value), ", but ",
                                WhyNoPlace(value, instance->world()).message()));
  };
  for (const NamedValue& value : rows.values) SUREFOOT_TRY(check(value));
  if (discard_ || placeless_pins_.empty()) return placeless;
  absl::flat_hash_set<std::string> stored;
  for (const NamedValue& value : rows.values) stored.insert(value.name);
  for (const NamedValue& initial : placeless_pins_) {
    if (!stored.contains(initial.name)) SUREFOOT_TRY(check(initial));
  }
  return placeless;
}

}  // namespace surefoot::server
