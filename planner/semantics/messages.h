// Reports, states and objects, to and from their API messages.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "planner/roles/value_messages.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot {

using ObjectsMap = google::protobuf::Map<std::string, v1::Objects>;

ObjectsByType FromMessage(const ObjectsMap& objects);

// Checks a whole report, and returns its values in the order of their slots.
// The error is INVALID_ARGUMENT, and names the variable and the cause.
absl::StatusOr<Changes> ReadReport(const StateMap& report, const World& world);

// All that the instance adds to the role's.
void WriteAllObjects(const World& world, v1::ObjectChanges& out);
// Requires that `now` was made from `before`.
v1::ObjectChanges ObjectChangesSince(const World& before, const World& now);
// For any two worlds, by going through all their objects.
v1::ObjectChanges ObjectChangesByName(const World& before, const World& now);
inline bool IsEmpty(const v1::ObjectChanges& changes) {
  return changes.added().empty() && changes.removed().empty();
}

void WriteChanges(const Changes& changes, const World& world, StateMap& out);
void WriteState(const State& state, StateMap& out);

}  // namespace surefoot
