// Names and values that a user gives, checked against a role and a table of its objects.
// Every error is INVALID_ARGUMENT, with a message that names the cause.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "planner/roles/role.h"

namespace surefoot {

absl::StatusOr<ObjectId> FindObject(const Role& role, const ObjectTable& objects,
                                    std::string_view name, ObjectTypeId type);

// `name` is `health` or `distance[hall, lab]`, with any spacing.
absl::StatusOr<Slot> FindSlot(const Role& role, const ObjectTable& objects, std::string_view name);
// The same without the error, whose hint can take a millisecond to find.
std::optional<Slot> TryFindSlot(const Role& role, const ObjectTable& objects,
                                std::string_view name);
// The one spelling under which the slot is stored and sent.
std::string SlotName(const Role& role, const ObjectTable& objects, Slot slot);

// `value` as the slot's type, or why it does not fit. Unknown fits every slot.
// A keyed variable's id stands for all its entries.
absl::StatusOr<Value> Fit(const Role& role, const ObjectTable& objects, Slot slot, Value value);

// Errors that read "message; hint", and "what: the status's message".
absl::Status Invalid(const std::string& message, const std::string& hint = "");
absl::Status InvalidWithin(const std::string& what, const absl::Status& status);

}  // namespace surefoot
