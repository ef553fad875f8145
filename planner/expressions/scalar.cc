#include "planner/expressions/scalar.h"

#include <algorithm>
#include <cassert>
#include <functional>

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

Scalar IntIfItFits(absl::int128 exact) {
  if (exact < INT64_MIN || exact > INT64_MAX) return {};
  return Scalar::Int(static_cast<int64_t>(exact));
}

Scalar IntIfItFits(double whole) {
  if (whole < -kPastInts || whole >= kPastInts) return {};
  return Scalar::Int(static_cast<int64_t>(whole));
}

// An int for two ints, and otherwise a double.
template <typename OnInts, typename OnDoubles>
Scalar Apply(OnInts on_ints, OnDoubles on_doubles, Scalar a, Scalar b) {
  if (a.type() == Type::kInt && b.type() == Type::kInt) {
    return IntIfItFits(on_ints(absl::int128(a.as_int()), absl::int128(b.as_int())));
  }
  return Scalar::Double(on_doubles(a.as_number(), b.as_number()));
}

Scalar Remainder(Scalar a, Scalar b) {
  if (b.as_number() == 0) return {};
  if (a.type() == Type::kDouble || b.type() == Type::kDouble) {
    return Scalar::Double(decimal::Remainder(a.as_number(), b.as_number()));
  }
  if (b.as_int() == -1) return Scalar::Int(0);  // The least int % -1 traps.
  const int64_t rest = a.as_int() % b.as_int();
  return Scalar::Int(rest != 0 && (rest < 0) != (b.as_int() < 0) ? rest + b.as_int() : rest);
}

Scalar Negated(Scalar a) { return Apply(std::minus(), std::minus(), Scalar::Int(0), a); }

constexpr auto kLesser = [](auto x, auto y) { return std::min(x, y); };
constexpr auto kGreater = [](auto x, auto y) { return std::max(x, y); };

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
  switch (op) {
    case Op::kAdd:
      return Apply(std::plus(), decimal::Add, a, b);
    case Op::kSubtract:
      return Apply(std::minus(), decimal::Subtract, a, b);
    case Op::kMultiply:
      return Apply(std::multiplies(), decimal::Multiply, a, b);
    case Op::kDivide:
      if (b.as_number() == 0) return {};
      return Scalar::Double(decimal::Divide(a.as_number(), b.as_number()));
    case Op::kModulo:
      return Remainder(a, b);
    case Op::kMin:
      return Apply(kLesser, kLesser, a, b);
    case Op::kMax:
      return Apply(kGreater, kGreater, a, b);
    case Op::kNegate:
      return Negated(a);
    case Op::kAbs:
      return a.as_number() >= 0 ? a : Negated(a);
    case Op::kFloor:
      return a.type() == Type::kInt ? a : IntIfItFits(std::floor(a.as_number()));
    case Op::kCeil:
      return a.type() == Type::kInt ? a : IntIfItFits(std::ceil(a.as_number()));
    case Op::kSqrt:
      return Scalar::Double(decimal::SquareRoot(a.as_number()));
    case Op::kConstant:
    case Op::kVariable:
    case Op::kBound:
    case Op::kNot:
    case Op::kAnd:
    case Op::kOr:
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kLess:
    case Op::kLessEqual:
    case Op::kGreater:
    case Op::kGreaterEqual:
    case Op::kIn:
    case Op::kConditional:
    case Op::kKnown:
    case Op::kAll:
    case Op::kAny:
    case Op::kSum:
    case Op::kDerived:
      break;
  }
  assert(false && "not an arithmetic operator");
  return {};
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
  return decimal::Subtract(new_left.as_number(), new_right.as_number()) >
         decimal::Subtract(left.as_number(), right.as_number());
}

}  // namespace surefoot
