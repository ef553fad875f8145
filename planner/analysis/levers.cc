#include "planner/analysis/levers.h"

namespace surefoot::search {
namespace {

// The movement of one operand that gives the `wanted` one of its formula, or none if that operand
// has no say. `value_of` evaluates an operand.
Movement MovementOf(Op op, size_t operand, Movement wanted,
                    absl::FunctionRef<Scalar(size_t)> value_of) {
  const auto by_sign_of = [&](size_t other, Movement movement) {
    const Scalar value = value_of(other);
    if (!value.known() || value.as_number() == 0) return Movement::Any();
    return value.as_number() > 0 ? movement : movement.Reversed();
  };
  switch (op) {
    case Op::kAnd:
    case Op::kOr:
    case Op::kAdd:
    case Op::kMin:
    case Op::kMax:
    case Op::kFloor:
    case Op::kCeil:
    case Op::kSqrt:
      return wanted;
    case Op::kNot:
    case Op::kNegate:
      return wanted.Reversed();
    case Op::kSubtract:
    case Op::kGreater:
    case Op::kGreaterEqual:
      return operand == 0 ? wanted : wanted.Reversed();
    case Op::kLess:
    case Op::kLessEqual:
      return operand == 0 ? wanted.Reversed() : wanted;
    case Op::kMultiply:
      return by_sign_of(1 - operand, wanted);
    case Op::kDivide:
      return by_sign_of(1 - operand, operand == 0 ? wanted : wanted.Reversed());
    case Op::kConditional:
      if (operand == 0) return Movement::Any();
      return value_of(0).is_true() == (operand == 1) ? wanted : Movement();
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kModulo:
    case Op::kAbs:
    case Op::kKnown:
    // ForEachLever deals with the first three itself, and the others are in no formula.
    case Op::kConstant:
    case Op::kVariable:
    case Op::kDerived:
    case Op::kBound:
    case Op::kIn:
    case Op::kAll:
    case Op::kAny:
    case Op::kSum:
      break;
  }
  return Movement::Any();
}

}  // namespace

Movement Movement::Between(Type type, Scalar before, Scalar after) {
  if (before.known() != after.known()) return Any();
  if (!before.known() || std::is_eq(Order(before, after))) return {};
  if (type == Type::kString) return {.up = true, .down = true};
  return std::is_lt(Order(before, after)) ? Up() : Down();
}

void ForEachLever(const Formulas& formulas, FormulaId formula, Movement wanted,
                  const Valuation& values, absl::FunctionRef<void(Var, Movement)> visit) {
  const Formula& node = formulas[formula];
  if (wanted == Movement() || formulas.variables(formula).empty()) return;
  if (node.op == Op::kVariable) return visit(node.variable, wanted);
  if (node.op == Op::kDerived) {
    for (const Var variable : formulas.variables(formula)) visit(variable, Movement::Any());
    return;
  }
  const std::span<const FormulaId> operands = formulas.operands(formula);
  if (node.op == Op::kKnown && formulas[operands[0]].op == Op::kVariable) {
    return visit(formulas[operands[0]].variable, {.in_knowledge = true});
  }
  const auto value_of = [&](size_t operand) {
    return formulas.Evaluate(operands[operand], [&](Var variable) { return values[variable]; });
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    if (formulas.variables(operands[i]).empty()) continue;
    ForEachLever(formulas, operands[i], MovementOf(node.op, i, wanted, value_of), values, visit);
  }
}

}  // namespace surefoot::search
