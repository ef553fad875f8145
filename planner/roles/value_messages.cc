#include "planner/roles/value_messages.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"

namespace surefoot {

v1::Value ToMessage(const Value& value) {
  v1::Value message;
  if (!value.known()) return message;
  switch (value.type()) {
    case Type::kBool:
      message.set_bool_value(value.as_bool());
      break;
    case Type::kInt:
      message.set_int_value(value.as_int());
      break;
    case Type::kDouble:
      message.set_double_value(value.as_double());
      break;
    case Type::kString:
      if (value.is_json()) {
        message.set_json_value(value.as_string());
      } else {
        message.set_string_value(value.as_string());
      }
      break;
  }
  return message;
}

absl::StatusOr<Value> FromMessage(const v1::Value& message) {
  switch (message.kind_case()) {
    case v1::Value::kBoolValue:
      return Value::Bool(message.bool_value());
    case v1::Value::kIntValue:
      return Value::Int(message.int_value());
    case v1::Value::kDoubleValue:
      if (std::isfinite(message.double_value())) return Value::Double(message.double_value());
      return absl::InvalidArgumentError("a value cannot be NaN or infinite");
    case v1::Value::kStringValue:
      if (message.string_value().size() <= kMaxStringBytes) {
        return Value::String(message.string_value());
      }
      return absl::InvalidArgumentError(
          absl::StrCat("a string cannot be longer than ", kMaxStringBytes, " bytes"));
    case v1::Value::kJsonValue:
      if (message.json_value().size() <= kMaxStringBytes) return Value::Json(message.json_value());
      return absl::InvalidArgumentError(
          absl::StrCat("json cannot be longer than ", kMaxStringBytes, " bytes"));
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return Value();
}

}  // namespace surefoot
