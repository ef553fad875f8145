#include "planner/expressions/scalar.h"

#include "absl/numeric/int128.h"

namespace surefoot {
namespace {

constexpr double kPastInts = 0x1p63;

std::partial_ordering OrderExactly(int64_t whole, double real) {
  if (real >= kPastInts) return std::partial_ordering::less;
  if (real < -kPastInts) return std::partial_ordering::greater;
  const auto truncated = static_cast<int64_t>(real);
  if (whole != truncated) return whole <=> truncated;
  return static_cast<double>(truncated) <=> real;
}

template <typename Number>
Number WithSignOfDivisor(Number remainder, Number divisor) {
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

Scalar CalculateInts(Op op, int64_t a, int64_t b) {
  int64_t result = 0;
  switch (op) {
    case Op::kAdd:
      return __builtin_add_overflow(a, b, &result) ? Scalar() : Scalar::Int(result);
    case Op::kSubtract:
      return __builtin_sub_overflow(a, b, &result) ? Scalar() : Scalar::Int(result);
    case Op::kMultiply:
      return __builtin_mul_overflow(a, b, &result) ? Scalar() : Scalar::Int(result);
    case Op::kModulo:
      if (b == 0) return {};
      return Scalar::Int(b == -1 ? 0 : WithSignOfDivisor(a % b, b));  // The least int % -1 traps.
    case Op::kMin:
      return Scalar::Int(a < b ? a : b);
    default:
      return Scalar::Int(a < b ? b : a);
  }
}

Scalar CalculateDoubles(Op op, double a, double b) {
  switch (op) {
    case Op::kAdd:
      return Scalar::Double(a + b);
    case Op::kSubtract:
      return Scalar::Double(a - b);
    case Op::kMultiply:
      return Scalar::Double(a * b);
    case Op::kDivide:
      return b == 0 ? Scalar() : Scalar::Double(a / b);
    case Op::kModulo:
      return b == 0 ? Scalar() : Scalar::Double(WithSignOfDivisor(std::fmod(a, b), b));
    case Op::kMin:
      return Scalar::Double(a < b ? a : b);
    default:
      return Scalar::Double(a < b ? b : a);
  }
}

}  // namespace

std::partial_ordering Order(Scalar a, Scalar b) {
  if (a.type() == Type::kString) return a.as_string() <=> b.as_string();
  const bool a_is_real = a.type() == Type::kDouble;
  const bool b_is_real = b.type() == Type::kDouble;
  if (a_is_real && b_is_real) return a.as_number() <=> b.as_number();
  if (b_is_real) return OrderExactly(a.as_int(), b.as_number());
  if (a_is_real) return 0 <=> OrderExactly(b.as_int(), a.as_number());
  return a.as_int() <=> b.as_int();
}

Scalar Calculate(Op op, Scalar a, Scalar b) {
  if (!a.known() || !b.known()) return {};
  if (a.type() == Type::kInt && b.type() == Type::kInt && op != Op::kDivide) {
    return CalculateInts(op, a.as_int(), b.as_int());
  }
  return CalculateDoubles(op, a.as_number(), b.as_number());
}

Scalar Calculate(Op op, Scalar a) {
  if (!a.known()) return {};
  if (op == Op::kNegate || op == Op::kAbs) {
    return op == Op::kAbs && a.as_number() >= 0 ? a : Calculate(Op::kSubtract, Scalar::Int(0), a);
  }
  if (a.type() == Type::kInt) return a;
  const double whole = op == Op::kFloor ? std::floor(a.as_number()) : std::ceil(a.as_number());
  if (whole < -kPastInts || whole >= kPastInts) return {};
  return Scalar::Int(static_cast<int64_t>(whole));
}

bool MovesFurther(Op op, Scalar left, Scalar right, Scalar new_left, Scalar new_right) {
  if (!new_left.known() || !new_right.known()) return true;
  if (op == Op::kGreater || op == Op::kGreaterEqual) {
    return MovesFurther(Op::kLess, right, left, new_right, new_left);
  }
  // The distance from true is now left - right. Where one side stands still, nothing is rounded.
  if (std::is_eq(Order(right, new_right))) return std::is_gt(Order(new_left, left));
  if (std::is_eq(Order(left, new_left))) return std::is_lt(Order(new_right, right));
  if (left.is(Type::kInt) && right.is(Type::kInt) && new_left.is(Type::kInt) &&
      new_right.is(Type::kInt)) {
    return absl::int128(new_left.as_int()) - new_right.as_int() >
           absl::int128(left.as_int()) - right.as_int();
  }
  return new_left.as_number() - new_right.as_number() > left.as_number() - right.as_number();
}

}  // namespace surefoot
