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

void WriteChanges(const Changes& changes, const World& world, StateMap& out);
void WriteState(const State& state, StateMap& out);

}  // namespace surefoot
