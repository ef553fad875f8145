#include "planner/compile/model/linear.h"

#include <algorithm>

namespace surefoot::search {
namespace {

constexpr double kLargestWeight = 1e4;

bool AccumulateVariable(const Formula& node, double factor, Sum& sum) {
  if (!(std::abs(factor) <= kLargestWeight)) return false;
  const auto term = std::ranges::find(sum.terms, node.variable, &Term::variable);
  if (term == sum.terms.end()) {
    sum.terms.push_back({node.variable, factor});
    return true;
  }
  // A variable on both sides could cancel here, yet not after rounding.
  const bool same_sign = (term->weight > 0) == (factor > 0);
  term->weight += factor;
  sum.cancels |= !same_sign;
  return same_sign || node.type == Type::kInt;
}

// Adds `factor` times the formula to `sum`, unless it is not linear.
bool Accumulate(const Formulas& formulas, FormulaId id, double factor, Sum& sum) {
  const Formula& node = formulas[id];
  const std::span<const FormulaId> operands = formulas.operands(id);
  const auto add = [&](int operand, double scale) {
    return Accumulate(formulas, operands[operand], factor * scale, sum);
  };
  // The operand's value if it is a number other than 0, and otherwise 0.
  const auto constant = [&](int operand) {
    const Scalar value = formulas[operands[operand]].constant;
    return value.known() ? value.as_number() : 0.0;
  };
  if (node.op == Op::kConstant) {
    if (!node.constant.known()) return false;
    sum.constant += factor * node.constant.as_number();
    return IsModerate(node.constant.as_number()) && IsModerate(sum.constant);
  }
  if (node.op == Op::kVariable) return AccumulateVariable(node, factor, sum);
  if (node.op == Op::kNegate) return add(0, -1);
  if (node.op == Op::kAdd) {
    return std::ranges::all_of(
        operands, [&](FormulaId operand) { return Accumulate(formulas, operand, factor, sum); });
  }
  if (node.op == Op::kSubtract) return add(0, 1) && add(1, -1);
  if (node.op == Op::kMultiply) {
    if (constant(0) != 0) return std::abs(constant(0)) <= kLargestWeight && add(1, constant(0));
    return constant(1) != 0 && std::abs(constant(1)) <= kLargestWeight && add(0, constant(1));
  }
  return node.op == Op::kDivide && constant(1) != 0 && add(0, 1 / constant(1));
}

}  // namespace

double Sum::WeightOf(Var variable) const {
  const auto term = std::ranges::find(terms, variable, &Term::variable);
  return term == terms.end() ? 0 : term->weight;
}

std::optional<Sum> AsSum(const Formulas& formulas, FormulaId id) {
  Sum sum;
  if (!Accumulate(formulas, id, 1, sum)) return std::nullopt;
  return sum;
}

std::optional<LinearTest> AsLinearTest(const Formulas& formulas, FormulaId id) {
  const Op op = formulas[id].op;
  if (!IsOrdering(op)) return std::nullopt;
  const FormulaId left = formulas.operands(id)[0];
  const FormulaId right = formulas.operands(id)[1];
  if (!IsNumber(formulas[left].type)) return std::nullopt;
  const double sign = IsUpperBound(op) ? -1 : 1;
  LinearTest test;
  if (!Accumulate(formulas, left, sign, test.surplus) ||
      !Accumulate(formulas, right, -sign, test.surplus)) {
    return std::nullopt;
  }
  test.exact = formulas[left].type == Type::kInt && formulas[right].type == Type::kInt;
  if (test.surplus.cancels && !test.exact) return std::nullopt;
  if (IsStrict(op) && test.exact) test.surplus.constant -= 1;
  return test;
}

}  // namespace surefoot::search
