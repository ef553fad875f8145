#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "planner/roles/role.h"

namespace surefoot {

using ObjectId = int;
using Arguments = absl::InlinedVector<ObjectId, 4>;

// A place for one value: a plain variable, whose slot is its VariableId, or one entry of a
// keyed variable. Slots mean nothing outside their world.
using Slot = int64_t;

// Object names by the name of their type.
using ObjectsByType = std::map<std::string, std::vector<std::string>>;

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

  // The objects of a type, its subtypes' included.
  std::span<const ObjectId> ObjectsOf(ObjectTypeId type) const;
  const std::string& ObjectName(ObjectId object) const;

  // `name` is `health` or `distance[hall, lab]`, with any spacing.
  absl::StatusOr<Slot> FindSlot(std::string_view name) const;
  // Requires one object of the right type for each key.
  Slot SlotOf(VariableId variable, std::span<const ObjectId> keys) const;
  // The one spelling under which the slot is stored and sent.
  std::string SlotName(Slot slot) const;
  const Variable& VariableOf(Slot slot) const;

  // `value` as the slot's type, or why it does not fit. Unknown fits every slot.
  absl::StatusOr<Value> Fit(Slot slot, Value value) const;

  absl::StatusOr<Call> FindCall(std::string_view action,
                                std::span<const std::string> arguments) const;
  // `heal`, or `move(hall, lab)`.
  std::string CallName(const Call& call) const;

 private:
  std::shared_ptr<const Role> role_;
};

}  // namespace surefoot
