// The language's arithmetic and comparisons, on a value that fits in two registers.

#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <string>

#include "planner/expressions/decimal.h"
#include "planner/expressions/expression.h"
#include "planner/expressions/value.h"

namespace surefoot {

// A Value that borrows its string. No operator makes a new string, so evaluation never allocates.
class Scalar {
 public:
  Scalar() = default;  // Unknown.
  static Scalar Bool(bool value) { return {Type::kBool, {.whole = value ? 1 : 0}}; }
  static Scalar Int(int64_t value) { return {Type::kInt, {.whole = value}}; }
  // Unknown unless finite. Adding zero turns -0.0 into 0.0.
  static Scalar Double(double value) {
    return std::isfinite(value) ? Scalar(Type::kDouble, {.real = value + 0.0}) : Scalar();
  }
  static Scalar String(const std::string& value) { return {Type::kString, {.text = &value}}; }
  // A double is denoised, as the result of arithmetic is.
  static Scalar Of(const Value& value);
  // If it was made by Of, the two values share their string.
  Value ToValue() const;

  bool known() const { return known_; }
  Type type() const { return type_; }
  bool is(Type type) const { return known_ && type_ == type; }
  // Each requires a bool or an unknown.
  bool is_true() const { return known_ && data_.whole != 0; }
  bool is_false() const { return known_ && data_.whole == 0; }

  int64_t as_int() const { return data_.whole; }
  double as_number() const {
    return type_ == Type::kDouble ? data_.real : static_cast<double>(data_.whole);
  }
  const std::string& as_string() const { return *data_.text; }

  // An int as a double if `type` is that; anything else as it is.
  Scalar WidenedTo(Type type) const {
    return type == Type::kDouble && is(Type::kInt) ? Double(as_number()) : *this;
  }

 private:
  union Data {
    int64_t whole;
    double real;
    const std::string* text;
  };
  Scalar(Type type, Data data) : data_(data), type_(type), known_(true) {}

  Data data_ = {.whole = 0};
  Type type_ = Type::kBool;
  bool known_ = false;
  bool shares_text_ = false;  // The string is a SharedText.
};

inline Scalar Scalar::Of(const Value& value) {
  if (!value.known()) return {};
  if (value.type() == Type::kBool) return Bool(value.as_bool());
  if (value.type() == Type::kInt) return Int(value.as_int());
  if (value.type() == Type::kDouble) return Double(decimal::Denoise(value.as_double()));
  Scalar string = String(value.shared_text());
  string.shares_text_ = true;
  return string;
}

inline Value Scalar::ToValue() const {
  if (!known_) return {};
  if (type_ == Type::kBool) return Value::Bool(is_true());
  if (type_ == Type::kInt) return Value::Int(as_int());
  if (type_ == Type::kDouble) return Value::Double(as_number());
  if (shares_text_) return Value::Sharing(static_cast<const SharedText&>(as_string()));
  return Value::String(as_string());
}

// Whether `op` is one of `< <= > >=`.
inline bool IsOrdering(Op op) { return op >= Op::kLess && op <= Op::kGreaterEqual; }
// Whether `op` is one of those, `==` or `!=`.
inline bool IsComparison(Op op) { return op >= Op::kEqual && op <= Op::kGreaterEqual; }

// Orders two known values that may be compared. An int meets a double exactly, without rounding.
std::partial_ordering Order(Scalar a, Scalar b);

// `a op b`, for a comparison.
inline Scalar Compare(Op op, Scalar a, Scalar b) {
  if (!a.known() || !b.known()) return {};
  const std::partial_ordering order =
      a.type() == b.type() && a.type() <= Type::kInt ? a.as_int() <=> b.as_int() : Order(a, b);
  if (std::is_lt(order)) {
    return Scalar::Bool(op == Op::kLess || op == Op::kLessEqual || op == Op::kNotEqual);
  }
  if (std::is_gt(order)) {
    return Scalar::Bool(op == Op::kGreater || op == Op::kGreaterEqual || op == Op::kNotEqual);
  }
  return Scalar::Bool(op == Op::kEqual || op == Op::kLessEqual || op == Op::kGreaterEqual);
}

// `a op b`, for `+ - * / %`, kMin and kMax. Overflow and division by zero give unknown. Doubles
// follow decimal.h.
Scalar Calculate(Op op, Scalar a, Scalar b);
// For kNegate, kAbs, kFloor, kCeil and kSqrt. The root of a negative number is unknown.
inline Scalar Calculate(Op op, Scalar a) { return Calculate(op, a, a); }

// For an ordering `left op right` that is false: whether new values of its two sides leave it
// further from true. Unknown ones may, so they count as further.
bool MovesFurther(Op op, Scalar left, Scalar right, Scalar new_left, Scalar new_right);

}  // namespace surefoot
