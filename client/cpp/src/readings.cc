#include "client/cpp/src/readings.h"

#include <algorithm>
#include <cmath>

#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

v1::ValueType DeclaredType(const v1::Variable& variable) {
  if (variable.type() != v1::VALUE_TYPE_UNSPECIFIED) return variable.type();
  if (variable.initial().has_json_value()) return v1::VALUE_TYPE_JSON;
  if (variable.initial().has_bool_value()) return v1::VALUE_TYPE_BOOL;
  if (variable.initial().has_int_value()) return v1::VALUE_TYPE_INT;
  return variable.initial().has_double_value() ? v1::VALUE_TYPE_DOUBLE : v1::VALUE_TYPE_STRING;
}

}  // namespace

bool CanHold(const v1::Variable& variable, const v1::Value& value) {
  const v1::ValueType type = DeclaredType(variable);
  if (value.has_json_value()) return type == v1::VALUE_TYPE_JSON && IsUtf8(value.json_value());
  if (type == v1::VALUE_TYPE_JSON)
    return std::isfinite(value.double_value()) && IsUtf8(value.string_value());
  if (value.has_bool_value()) return type == v1::VALUE_TYPE_BOOL;
  if (value.has_int_value()) return type == v1::VALUE_TYPE_INT || type == v1::VALUE_TYPE_DOUBLE;
  if (value.has_double_value()) {
    const double number = value.double_value();
    if (type == v1::VALUE_TYPE_DOUBLE) return std::isfinite(number);
    return type == v1::VALUE_TYPE_INT && std::trunc(number) == number && std::abs(number) < 0x1p63;
  }
  if (!value.has_string_value()) return true;
  const std::string& text = value.string_value();
  return type == v1::VALUE_TYPE_STRING && IsUtf8(text) &&
         (variable.values().empty() || std::ranges::count(variable.values(), text) > 0);
}

}  // namespace surefoot::client
