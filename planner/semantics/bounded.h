// What can be said of a count or a sum while some of its conditions are unknown.
//
// If three hosts are known to be up, `count(up[h] for h in host) >= 3` is true whatever a fourth
// is. Evaluation and the planner's model must agree on this, so both use these templates. Their
// `Algebra` has a type `Term`, which is a value or a formula, and
//
//   Term Exact(const Expression&)               the node as it is
//   Bounded<Term> OfSum(const Expression&)      adds up BoundsOfAddend for each object
//   Bounded<Term> OfFact(const Expression&)     BoundsOf the value of a derived fact's entry
//   Term Zero(Type), Term Unknown()             the latter is a bool
//   Term IsKnown(Term), Term If(Type, Term, Term, Term)
//   Term Apply(Op, Type, Term, Term)            an operator of one operand gets it twice
//   bool AreSame(Term, Term)                    may say false where it cannot tell

#pragma once

#include <span>

#include "planner/expressions/scalar.h"

namespace surefoot {

template <typename Term>
struct Bounded {
  Term low;
  Term high;
};

template <typename Algebra>
using BoundsIn = Bounded<typename Algebra::Term>;

// Of a number. They are equal where it is known.
template <typename Algebra>
BoundsIn<Algebra> BoundsOf(const Expression& node, Algebra& algebra) {
  if (!node.has_bounds) {
    const auto exact = algebra.Exact(node);
    return {exact, exact};
  }
  if (node.op == Op::kSum) return algebra.OfSum(node);
  if (node.op == Op::kDerived) return algebra.OfFact(node);
  const auto apply = [&](auto a, auto b) { return algebra.Apply(node.op, node.type, a, b); };
  BoundsIn<Algebra> result = BoundsOf(node.operands[0], algebra);
  if (node.op == Op::kNegate)
    return {apply(result.high, result.high), apply(result.low, result.low)};
  if (node.operands.size() == 1)
    return {apply(result.low, result.low), apply(result.high, result.high)};
  for (const Expression& operand : std::span(node.operands).subspan(1)) {
    const BoundsIn<Algebra> next = BoundsOf(operand, algebra);
    if (node.op == Op::kSubtract)
      return {apply(result.low, next.high), apply(result.high, next.low)};
    result = {apply(result.low, next.low), apply(result.high, next.high)};
    if (node.op == Op::kDivide && !algebra.AreSame(next.low, next.high)) {
      // A divisor has no bounds here: it is known, or the quotient is not.
      const auto is_known = algebra.Apply(Op::kEqual, Type::kBool, next.low, next.high);
      const auto unknown = apply(result.low, algebra.Zero(node.type));
      result = {algebra.If(node.type, is_known, result.low, unknown),
                algebra.If(node.type, is_known, result.high, unknown)};
    }
  }
  const bool may_turn = node.op == Op::kMultiply || node.op == Op::kDivide;
  if (!may_turn || algebra.AreSame(result.low, result.high)) return result;
  return {algebra.Apply(Op::kMin, node.type, result.low, result.high),
          algebra.Apply(Op::kMax, node.type, result.low, result.high)};
}

// Of the operand of a sum, for one object. A `? :` may be either branch while its condition is
// unknown.
template <typename Algebra>
BoundsIn<Algebra> BoundsOfAddend(const Expression& node, Algebra& algebra) {
  if (node.op != Op::kConditional) return BoundsOf(node, algebra);
  const auto condition = algebra.Exact(node.operands[0]);
  const auto is_known = algebra.IsKnown(condition);
  const BoundsIn<Algebra> then = BoundsOfAddend(node.operands[1], algebra);
  const BoundsIn<Algebra> otherwise = BoundsOfAddend(node.operands[2], algebra);
  const auto choose = [&](Op extreme, auto a, auto b) {
    return algebra.If(node.type, is_known, algebra.If(node.type, condition, a, b),
                      algebra.Apply(extreme, node.type, a, b));
  };
  return {choose(Op::kMin, then.low, otherwise.low), choose(Op::kMax, then.high, otherwise.high)};
}

// The two sides of a comparison, each at one of its bounds.
template <typename Term>
struct Sides {
  Term left;
  Term right;
};

// Those that are least in favour of an ordering.
template <typename Term>
Sides<Term> WorstSides(Op op, const Bounded<Term>& left, const Bounded<Term>& right) {
  if (op == Op::kLess || op == Op::kLessEqual) return {left.high, right.low};
  return {left.low, right.high};
}

// True if it is so at the worst bounds, false if it is so at the best, and otherwise unknown.
template <typename Algebra>
typename Algebra::Term CompareBounds(Op op, const BoundsIn<Algebra>& left,
                                     const BoundsIn<Algebra>& right, Algebra& algebra) {
  const auto test = [&](Op how, auto a, auto b) { return algebra.Apply(how, Type::kBool, a, b); };
  if (algebra.AreSame(left.low, left.high) && algebra.AreSame(right.low, right.high)) {
    return test(op, left.low, right.low);
  }
  if (!IsOrdering(op)) {
    const bool equal = op == Op::kEqual;
    const auto below = CompareBounds(equal ? Op::kLessEqual : Op::kLess, left, right, algebra);
    const auto above =
        CompareBounds(equal ? Op::kGreaterEqual : Op::kGreater, left, right, algebra);
    return test(equal ? Op::kAnd : Op::kOr, below, above);
  }
  const auto worst = WorstSides(op, left, right);
  const auto best =
      WorstSides<typename Algebra::Term>(op, {left.high, left.low}, {right.high, right.low});
  const auto surely = test(op, worst.left, worst.right);
  const auto possibly = test(op, best.left, best.right);
  return test(Op::kOr, surely, test(Op::kAnd, algebra.Unknown(), possibly));
}

}  // namespace surefoot
