#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "planner/base/heap_bytes.h"

namespace surefoot {

enum class Type : uint8_t { kBool, kInt, kDouble, kString };

inline bool IsNumber(Type type) { return type == Type::kInt || type == Type::kDouble; }

// The text of a string value. Whoever borrows it can make another value that shares it.
struct SharedText : std::string, std::enable_shared_from_this<SharedText> {
  explicit SharedText(std::string text) : std::string(std::move(text)) {}
};

// A bool, an int, a finite double, a string, or unknown. An object is a string: its name.
// So is JSON: its text, marked as such.
class Value {
 public:
  // The memory that a string takes beside its text.
  static constexpr size_t kStringOverhead = 72;

  Value() = default;  // Unknown.
  static Value Bool(bool value) { return {Type::kBool, value ? 1 : 0}; }
  static Value Int(int64_t value) { return {Type::kInt, value}; }
  static Value Double(double value) { return {Type::kDouble, std::bit_cast<int64_t>(value)}; }
  static Value String(std::string value) {
    return Value(std::make_shared<const SharedText>(std::move(value)));
  }
  static Value Json(std::string text) {
    Value value = String(std::move(text));
    value.bits_ = 1;
    return value;
  }
  // Requires the text of another value.
  static Value Sharing(const SharedText& text) { return Value(text.shared_from_this()); }

  bool known() const { return tag_ != 0; }
  // Requires known().
  Type type() const { return static_cast<Type>(tag_ - 1); }
  bool is_string() const { return text_ != nullptr; }
  bool is_json() const { return is_string() && bits_ != 0; }
  // A condition holds only when it is true: unknown is not.
  bool is_true() const { return known() && type() == Type::kBool && as_bool(); }

  // Each requires a value of its type.
  bool as_bool() const { return bits_ != 0; }
  int64_t as_int() const { return bits_; }
  double as_double() const { return std::bit_cast<double>(bits_); }
  const std::string& as_string() const { return *text_; }
  const SharedText& shared_text() const { return *text_; }
  // Requires an int or a double.
  double as_number() const {
    return type() == Type::kInt ? static_cast<double>(as_int()) : as_double();
  }

  // Sameness, not the language's `==`: unknown equals unknown, and 1 differs from 1.0.
  bool operator==(const Value& other) const {
    if (tag_ != other.tag_ || !known()) return tag_ == other.tag_;
    if (type() == Type::kString) return text_ == other.text_ || as_string() == other.as_string();
    return type() == Type::kDouble ? as_double() == other.as_double() : bits_ == other.bits_;
  }

  friend size_t HeapBytesOf(const Value& value) {
    return value.is_string() ? kStringOverhead + value.as_string().size() : 0;
  }

 private:
  Value(Type type, int64_t bits) : bits_(bits), tag_(TagOf(type)) {}
  explicit Value(std::shared_ptr<const SharedText> text)
      : tag_(TagOf(Type::kString)), text_(std::move(text)) {}
  static int64_t TagOf(Type type) { return static_cast<int64_t>(type) + 1; }

  // Not a std::variant, whose every copy is a call through a table. Copies share their text.
  int64_t bits_ = 0;
  int64_t tag_ = 0;
  std::shared_ptr<const SharedText> text_;
};

// The value as it is written in an expression, with strings quoted and escaped; or "unknown".
// Of JSON it gives only the size, so that the data reaches no message or log.
std::string ToString(const Value& value);

// "bool", "int", "double" or "string".
const char* TypeName(Type type);
// "a bool", "an int", "a double" or "a string".
std::string WithArticle(Type type);

}  // namespace surefoot
