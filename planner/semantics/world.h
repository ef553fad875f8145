#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/expressions/object_table.h"
#include "planner/roles/lookup.h"
#include "planner/roles/role.h"

namespace surefoot {

// An action with an object for each parameter.
struct Call {
  ActionId action = 0;
  Arguments arguments;

  bool operator==(const Call&) const = default;
  friend size_t HeapBytesOf(const Call& call) { return HeapBytes(call.arguments); }
};

// A role together with an instance's objects, which turns names into numbers and back.
// Immutable. Every error is INVALID_ARGUMENT, or RESOURCE_EXHAUSTED past a limit, with a message
// that names the cause.
//
// Object ids and slots stay valid in any world that is made from this one by adding or removing
// objects.
class World : public std::enable_shared_from_this<World> {
 public:
  static absl::StatusOr<std::shared_ptr<const World>> Create(std::shared_ptr<const Role> role,
                                                             const ObjectsByType& added = {});
  // With no objects but the role's.
  explicit World(std::shared_ptr<const Role> role)
      : role_(std::move(role)),
        objects_(role_->objects),
        evaluation_work_(role_->evaluation_work) {}

  // This same world, if it has them all already. The two share the objects that this one has.
  absl::StatusOr<std::shared_ptr<const World>> WithObjects(const ObjectsByType& added) const;
  // See ObjectTable::Without.
  std::shared_ptr<const World> WithoutObjects(std::span<const ObjectId> removed) const;
  // The same objects and slots, under a copy of the role that has the same types and variables.
  absl::StatusOr<std::shared_ptr<const World>> WithRole(std::shared_ptr<const Role> role) const;

  const Role& role() const { return *role_; }
  const std::shared_ptr<const Role>& shared_role() const { return role_; }
  const ObjectTable& objects() const { return objects_; }
  // The objects that the role does not declare.
  ObjectsByType AddedObjects() const { return objects_.Added(role_->vocabulary); }
  // The most operations that one action, the goals or the invariants take to evaluate.
  double evaluation_work() const { return evaluation_work_; }
  // Its memory, without the role's.
  size_t bytes() const { return Allocated(sizeof(World)) + objects_.added_bytes(); }

  // The objects of a type, its subtypes' included.
  ObjectRange ObjectsOf(ObjectTypeId type) const { return objects_.Of(type); }
  const std::string& ObjectName(ObjectId object) const { return objects_.Name(object); }

  // Requires one object of the right type for each key.
  Slot SlotOf(VariableId variable, std::span<const ObjectId> keys) const {
    return role_->slots.SlotOf(variable, keys, objects_);
  }
  Arguments KeysOf(Slot slot) const { return role_->slots.KeysOf(slot, objects_); }
  // Whether it is an entry of an object that has been removed.
  bool IsRemoved(Slot slot) const {
    return objects_.hole_count() > 0 && objects_.AnyIsRemoved(KeysOf(slot));
  }
  const Variable& VariableOf(Slot slot) const {
    return role_->vocabulary.variables[slot.variable()];
  }

  // These four are those of planner/roles/lookup.h.
  absl::StatusOr<Slot> FindSlot(std::string_view name) const {
    return surefoot::FindSlot(*role_, objects_, name);
  }
  std::optional<Slot> TryFindSlot(std::string_view name) const {
    return surefoot::TryFindSlot(*role_, objects_, name);
  }
  std::string SlotName(Slot slot) const { return surefoot::SlotName(*role_, objects_, slot); }
  absl::StatusOr<Value> Fit(Slot slot, Value value) const {
    return surefoot::Fit(*role_, objects_, slot, std::move(value));
  }

  absl::StatusOr<Call> FindCall(std::string_view action,
                                std::span<const std::string> arguments) const;
  // `heal`, or `move(hall, lab)`.
  std::string CallName(const Call& call) const;
  // The expression for people, with the objects' names in place of its parameters.
  std::string Describe(const Expression& expression,
                       std::span<const ObjectId> arguments = {}) const;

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
  std::shared_ptr<const Role> role_;
  ObjectTable objects_;
  double evaluation_work_;
};

}  // namespace surefoot
