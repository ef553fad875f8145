#include "planner/search/heuristics/range.h"

#include <cmath>
#include <optional>

#include "planner/expressions/decimal.h"

namespace surefoot::search {
namespace {

// Beyond this a double cannot tell neighbouring ints apart.
constexpr double kLastExact = 9e15;

// Decimal arithmetic is monotonic, so bounds computed in it are right for doubles. For ints they
// are right up to kLastExact; past it a bound says only that the value is out there, or overflows.
Range Blur(Range range) {
  if (std::isnan(range.low) || std::isnan(range.high)) return {-kInfinity, kInfinity, true};
  if (range.empty()) return {.unknown = true};
  range.unknown |= range.low < -kLastExact || range.high > kLastExact;
  range.low = range.low < -kLastExact ? -kInfinity : std::min(range.low, kLastExact);
  range.high = range.high > kLastExact ? kInfinity : std::max(range.high, -kLastExact);
  return range;
}

Range Truth(bool may_be_true, bool may_be_false, bool unknown) {
  if (!may_be_true && !may_be_false) return {.unknown = true};
  return {may_be_false ? 0.0 : 1.0, may_be_true ? 1.0 : 0.0, unknown};
}

template <typename Operation>
Range Corners(const Range& a, const Range& b, Operation operation) {
  Range result;
  for (double x : {a.low, a.high}) {
    for (double y : {b.low, b.high}) {
      const double corner = x == 0 || y == 0 ? 0 : operation(x, y);
      if (std::isnan(corner)) return {-kInfinity, kInfinity};
      result = result.Join({corner, corner});
    }
  }
  return result;
}

// `a` and `b` are not empty. An operator of one operand gets it as both.
Range Combine(Op op, const Range& a, const Range& b) {
  const bool may_equal = a.low <= b.high && b.low <= a.high;
  const bool may_differ = a.low != b.high || a.high != b.low;
  switch (op) {
    case Op::kNot:
      return {1 - a.high, 1 - a.low};
    case Op::kEqual:
      return Truth(may_equal, may_differ, false);
    case Op::kNotEqual:
      return Truth(may_differ, may_equal, false);
    case Op::kLess:
      return Truth(a.low < b.high, a.high >= b.low, false);
    case Op::kLessEqual:
      return Truth(a.low <= b.high, a.high > b.low, false);
    case Op::kGreater:
      return Combine(Op::kLess, b, a);
    case Op::kGreaterEqual:
      return Combine(Op::kLessEqual, b, a);
    case Op::kNegate:
      return {-a.high, -a.low};
    case Op::kAdd:
      return {decimal::Add(a.low, b.low), decimal::Add(a.high, b.high)};
    case Op::kSubtract:
      return {decimal::Subtract(a.low, b.high), decimal::Subtract(a.high, b.low)};
    case Op::kMultiply:
      return Corners(a, b, decimal::Multiply);
    case Op::kDivide:
      return b.Contains(0) ? Range{-kInfinity, kInfinity, true} : Corners(a, b, decimal::Divide);
    case Op::kModulo:
      return {std::min(b.low, 0.0), std::max(b.high, 0.0), b.Contains(0)};
    case Op::kMin:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::kMax:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::kAbs:
      return {std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)};
    case Op::kFloor:
      return {std::floor(a.low), std::floor(a.high)};
    case Op::kCeil:
      return {std::ceil(a.low), std::ceil(a.high)};
    case Op::kSqrt:
      if (a.high < 0) return {};
      return {decimal::SquareRoot(std::max(a.low, 0.0)), decimal::SquareRoot(a.high), a.low < 0};
    // RangeOf deals with these itself, and the others are in no formula.
    case Op::kConstant:
    case Op::kVariable:
    case Op::kAnd:
    case Op::kOr:
    case Op::kConditional:
    case Op::kKnown:
    case Op::kDerived:
    case Op::kBound:
    case Op::kIn:
    case Op::kAll:
    case Op::kAny:
    case Op::kSum:
      break;
  }
  return {-kInfinity, kInfinity, true};
}

// `decisive` is the value of one operand that settles the whole: 0 for kAnd, 1 for kOr.
Range Connective(const Formulas& formulas, FormulaId id, const Ranges& ranges, double decisive) {
  bool some_decides = false;
  bool none_decides = true;
  bool unknown = false;
  for (FormulaId operand : formulas.operands(id)) {
    const Range range = RangeOf(formulas, operand, ranges);
    some_decides |= range.Contains(decisive);
    none_decides &= range.Contains(1 - decisive);
    unknown |= range.unknown;
  }
  return decisive == 1 ? Truth(some_decides, none_decides, unknown)
                       : Truth(none_decides, some_decides, unknown);
}

// Where one operand of a sum or a difference must lie, given the `whole` and the `other` operand.
// Nothing if either can only be unknown.
std::optional<Range> RangeOfOperand(const Formula& node, bool is_first, const Range& whole,
                                    const Range& other) {
  if (whole.empty() || other.empty()) return std::nullopt;
  const bool flips = !is_first && node.op == Op::kSubtract;
  const Op inverse = node.op == Op::kAdd ? Op::kSubtract : Op::kAdd;
  const Range range =
      Blur(flips ? Combine(Op::kSubtract, other, whole) : Combine(inverse, whole, other));
  if (node.type != Type::kDouble) return range;
  // Undoing a sum of doubles does not undo its rounding.
  const auto error = [](double bound, double sum) {
    return 4e-15 * (std::abs(bound) + std::abs(sum));
  };
  return Range{range.low - error(range.low, flips ? whole.high : whole.low),
               range.high + error(range.high, flips ? whole.low : whole.high)};
}

// Shrinks the ranges of the formula's variables, given that its value lies in [low, high].
void Confine(const Formulas& formulas, FormulaId id, double low, double high, Ranges& ranges) {
  const Formula& node = formulas[id];
  if (node.op == Op::kVariable) {
    Range& range = ranges[node.variable];
    const bool whole = node.type != Type::kDouble;
    range = {std::max(range.low, whole ? std::ceil(low) : low),
             std::min(range.high, whole ? std::floor(high) : high)};
    return;
  }
  if (node.op != Op::kAdd && node.op != Op::kSubtract) return;
  const std::span<const FormulaId> operands = formulas.operands(id);
  if (operands.size() == 2 && operands[0] == operands[1]) return;
  // A long sum is undone as `a + b + c` would be: its last term first.
  absl::InlinedVector<Range, 2> terms;
  for (FormulaId operand : operands) terms.push_back(RangeOf(formulas, operand, ranges));
  if (std::ranges::any_of(terms, &Range::empty)) return;
  absl::InlinedVector<Range, 2> sums_so_far = {terms[0]};
  for (size_t i = 1; i + 1 < terms.size(); ++i) {
    sums_so_far.push_back(Blur(Combine(node.op, sums_so_far.back(), terms[i])));
  }
  std::optional<Range> whole = Range{low, high};
  for (size_t i = operands.size() - 1; i > 0 && whole; --i) {
    if (const auto term = RangeOfOperand(node, /*is_first=*/false, *whole, sums_so_far[i - 1])) {
      Confine(formulas, operands[i], term->low, term->high, ranges);
    }
    whole = RangeOfOperand(node, /*is_first=*/true, *whole, terms[i]);
  }
  if (whole) Confine(formulas, operands[0], whole->low, whole->high, ranges);
}

}  // namespace

Range Range::Of(Scalar value) {
  if (!value.known()) return {.unknown = true};
  Range range = Blur({value.as_number(), value.as_number()});
  range.unknown = false;
  return range;
}

Range RangeOf(const Formulas& formulas, FormulaId formula, const Ranges& ranges) {
  const Formula& node = formulas[formula];
  const std::span<const FormulaId> operands = formulas.operands(formula);
  if (node.op == Op::kConstant) return Range::Of(node.constant);
  if (node.op == Op::kVariable) return ranges[node.variable];
  if (node.op == Op::kAnd) return Connective(formulas, formula, ranges, 0);
  if (node.op == Op::kOr) return Connective(formulas, formula, ranges, 1);
  if (node.op == kFurther) return {0, 1};
  if (node.op == Op::kDerived) return {0, 1, formulas.AxiomOf(formula).may_be_unknown};
  Range result = RangeOf(formulas, operands[0], ranges);
  if (node.op == Op::kKnown) return Truth(!result.empty(), result.unknown, false);
  if (node.op == Op::kConditional) {
    Range either = {.unknown = result.unknown};
    if (result.Contains(1)) either = either.Join(RangeOf(formulas, operands[1], ranges));
    if (result.Contains(0)) either = either.Join(RangeOf(formulas, operands[2], ranges));
    return either;
  }
  for (FormulaId operand : operands.subspan(operands.size() > 1 ? 1 : 0)) {
    const Range next = operands.size() > 1 ? RangeOf(formulas, operand, ranges) : result;
    if (result.empty() || next.empty()) return {.unknown = true};
    const bool unknown = result.unknown || next.unknown;
    result = Blur(Combine(node.op, result, next));
    result.unknown |= unknown;
  }
  return result;
}

void AssumeTrue(const Formulas& formulas, FormulaId test, Ranges& ranges) {
  const Op op = formulas[test].op;
  if (!IsOrdering(op) && op != Op::kEqual) return;
  const FormulaId left = formulas.operands(test)[0];
  const FormulaId right = formulas.operands(test)[1];
  const bool ints = formulas[left].type == Type::kInt && formulas[right].type == Type::kInt;
  const double gap = ints && IsStrict(op) ? 1 : 0;
  const auto order = [&](FormulaId smaller, FormulaId larger) {
    Confine(formulas, smaller, -kInfinity, RangeOf(formulas, larger, ranges).high - gap, ranges);
    Confine(formulas, larger, RangeOf(formulas, smaller, ranges).low + gap, kInfinity, ranges);
  };
  if (op == Op::kEqual || IsUpperBound(op)) order(left, right);
  if (!IsUpperBound(op)) order(right, left);
}

}  // namespace surefoot::search
