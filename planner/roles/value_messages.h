// Values, to and from their API messages.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "planner/expressions/value.h"
#include "surefoot/v1/value.pb.h"

namespace surefoot {

using StateMap = google::protobuf::Map<std::string, v1::Value>;

v1::Value ToMessage(const Value& value);
// Refuses NaN, infinities and overlong strings.
absl::StatusOr<Value> FromMessage(const v1::Value& message);

}  // namespace surefoot
