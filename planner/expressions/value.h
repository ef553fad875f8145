#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace surefoot {

enum class Type : uint8_t { kBool, kInt, kDouble, kString };

inline bool IsNumber(Type type) { return type == Type::kInt || type == Type::kDouble; }

// A bool, an int, a finite double, a string, or unknown. An object is a string: its name.
class Value {
 public:
  Value() = default;  // Unknown.
  static Value Bool(bool value) { return Value(value); }
  static Value Int(int64_t value) { return Value(value); }
  static Value Double(double value) { return Value(value); }
  static Value String(std::string value) { return Value(std::move(value)); }

  bool known() const { return data_.index() != 0; }
  // Requires known().
  Type type() const { return static_cast<Type>(data_.index() - 1); }
  // A condition holds only when it is true: unknown is not.
  bool is_true() const { return known() && type() == Type::kBool && as_bool(); }

  // Each requires a value of its type.
  bool as_bool() const { return std::get<bool>(data_); }
  int64_t as_int() const { return std::get<int64_t>(data_); }
  double as_double() const { return std::get<double>(data_); }
  const std::string& as_string() const { return std::get<std::string>(data_); }
  // Requires an int or a double.
  double as_number() const {
    return type() == Type::kInt ? static_cast<double>(as_int()) : as_double();
  }

  // Sameness, not the language's `==`: unknown equals unknown, and 1 differs from 1.0.
  bool operator==(const Value&) const = default;

 private:
  template <typename T>
  explicit Value(T value) : data_(std::move(value)) {}

  std::variant<std::monostate, bool, int64_t, double, std::string> data_;
};

// The value as it is written in an expression, with strings quoted and escaped; or "unknown".
std::string ToString(const Value& value);

// "bool", "int", "double" or "string".
const char* TypeName(Type type);
// "a bool", "an int", "a double" or "a string".
std::string WithArticle(Type type);

}  // namespace surefoot
