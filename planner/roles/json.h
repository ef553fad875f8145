// The values of json variables.

#pragma once

#include "absl/status/statusor.h"
#include "planner/expressions/value.h"

namespace surefoot {

// Checks JSON, and turns any other known value into that JSON scalar. A string must be UTF-8.
// The error is INVALID_ARGUMENT. It goes on from "the value of `x`", and never quotes the data.
absl::StatusOr<Value> AsJson(Value value);

}  // namespace surefoot
