#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "planner/expressions/object_table.h"
#include "planner/roles/role.h"

namespace surefoot {

using Arguments = absl::InlinedVector<ObjectId, 4>;

// A place for one value: a plain variable, whose slot is its VariableId, or one entry of a
// keyed variable. Slots mean nothing outside their world.
using Slot = int64_t;

// An action with an object for each parameter.
struct Call {
  ActionId action = 0;
  Arguments arguments;

  bool operator==(const Call&) const = default;
};

// A role together with an instance's objects, which turns names into numbers and back.
// Immutable. Every error is INVALID_ARGUMENT, with a message that names the cause.
class World {
 public:
  static absl::StatusOr<std::shared_ptr<const World>> Create(std::shared_ptr<const Role> role,
                                                             const ObjectsByType& added = {});

  const Role& role() const { return *role_; }
  const std::shared_ptr<const Role>& shared_role() const { return role_; }
  const ObjectTable& objects() const { return objects_; }

  // The objects of a type, its subtypes' included.
  std::span<const ObjectId> ObjectsOf(ObjectTypeId type) const { return objects_.Of(type); }
  const std::string& ObjectName(ObjectId object) const { return objects_.names()[object]; }

  // `name` is `health` or `distance[hall, lab]`, with any spacing.
  absl::StatusOr<Slot> FindSlot(std::string_view name) const;
  // Requires one object of the right type for each key.
  Slot SlotOf(VariableId variable, std::span<const ObjectId> keys) const {
    const std::vector<ObjectTypeId>& types = role_->vocabulary.variables[variable].keys;
    if (types.empty()) return variable;
    Slot offset = 0;
    for (size_t i = 0; i < types.size(); ++i) {
      offset = offset * objects_.Count(types[i]) + (keys[i] - objects_.First(types[i]));
    }
    return first_entries_[variable] + offset;
  }
  // The one spelling under which the slot is stored and sent.
  std::string SlotName(Slot slot) const;
  const Variable& VariableOf(Slot slot) const {
    return role_->vocabulary.variables[VariableIdOf(slot)];
  }
  // Together, the inverse of SlotOf.
  VariableId VariableIdOf(Slot slot) const;
  Arguments KeysOf(Slot slot) const;

  // `value` as the slot's type, or why it does not fit. Unknown fits every slot.
  // A keyed variable's id stands for all its entries.
  absl::StatusOr<Value> Fit(Slot slot, Value value) const;

  absl::StatusOr<Call> FindCall(std::string_view action,
                                std::span<const std::string> arguments) const;
  // `heal`, or `move(hall, lab)`.
  std::string CallName(const Call& call) const;
  // The expression for people, with the objects' names in place of its parameters.
  std::string Describe(const Expression& expression,
                       std::span<const ObjectId> arguments = {}) const;

  // The role's initial entries.
  const std::vector<std::pair<Slot, Value>>& initial_entries() const { return initial_entries_; }

  // Calls `visit()` with each tuple of objects of `types` appended to `bound`, until it returns
  // false. Returns whether it never did.
  template <typename Visit>
  bool ForEachTuple(std::span<const ObjectTypeId> types, Arguments& bound,
                    const Visit& visit) const {
    if (types.empty()) return visit();
    for (const ObjectId object : ObjectsOf(types.front())) {
      bound.push_back(object);
      const bool go_on = ForEachTuple(types.subspan(1), bound, visit);
      bound.pop_back();
      if (!go_on) return false;
    }
    return true;
  }

 private:
  absl::Status NumberEntries();
  absl::StatusOr<ObjectId> FindObject(std::string_view name, ObjectTypeId type) const;

  std::shared_ptr<const Role> role_;
  ObjectTable objects_;
  std::vector<Slot> first_entries_;  // By variable, ascending. Empty if the role has no types.
  std::vector<std::pair<Slot, Value>> initial_entries_;
};

}  // namespace surefoot
