#include "planner/compile/model/formula.h"

#include <algorithm>

namespace surefoot::search {

Formulas::Formulas() {
  Add({.constant = Scalar::Bool(false)}, {});
  Add({.constant = Scalar::Bool(true)}, {});
}

FormulaId Formulas::Constant(Type type, Scalar value) {
  if (type == Type::kBool && value.known()) return value.is_true() ? kTrue : kFalse;
  return Intern({.type = type, .constant = value}, {});
}

FormulaId Formulas::Variable(Type type, Var variable) {
  return Add({.op = Op::kVariable, .type = type, .variable = variable}, {});
}

FormulaId Formulas::Make(Op op, Type type, std::span<const FormulaId> operands) {
  if (op == Op::kAnd || op == Op::kOr) return MakeConnective(op, operands);
  const FormulaId first = operands[0];
  if (op == Op::kNot && nodes_[first].op == Op::kNot) return operands_[first][0];
  if (op == Op::kConditional && first <= kTrue) {
    return Widen(type, operands[first == kTrue ? 1 : 2]);
  }
  if (op == Op::kEqual || op == Op::kNotEqual) {
    const auto [low, high] = std::minmax(operands[0], operands[1]);
    if (low <= kTrue) return (low == kTrue) == (op == Op::kEqual) ? high : Not(high);
  }
  const FormulaId id = Intern({.op = op, .type = type}, operands);
  if (!variables(id).empty() || nodes_[id].reads_axioms) return id;
  return Constant(type, Evaluate(id, [](Var) { return Scalar(); }));
}

FormulaId Formulas::Widen(Type type, FormulaId operand) {
  if (nodes_[operand].type == type) return operand;
  return Make(Op::kAdd, type, {operand, Constant(type, Scalar::Double(0))});
}

FormulaId Formulas::MakeConnective(Op op, std::span<const FormulaId> operands) {
  const FormulaId decisive = op == Op::kAnd ? kFalse : kTrue;
  FormulaList parts;
  for (FormulaId operand : operands) {
    if (operand == decisive) return decisive;
    for (FormulaId part : Split(op, operand)) parts.push_back(part);
  }
  SortUnique(parts);
  if (parts.empty()) return op == Op::kAnd ? kTrue : kFalse;
  return parts.size() == 1 ? parts[0] : Intern({.op = op}, parts);
}

FormulaList Formulas::Split(Op op, FormulaId id) const {
  if (nodes_[id].op == op) return CopyOperands(id);
  if (id == (op == Op::kAnd ? kTrue : kFalse)) return {};
  return {id};
}

Scalar Formulas::EvaluateOperator(FormulaId id, Reader read, AxiomValues* axioms) const {
  const Formula& node = nodes_[id];
  if (node.reads_axioms) [[unlikely]] {
    if (axioms == nullptr) return EvaluateWithAxioms(id, read);
    if (node.op == kAxiom) return EvaluateAxiom(id, read, *axioms);
  }
  const std::span<const FormulaId> parts = operands_[id];
  const auto operand = [&](size_t index) { return EvaluatePart(parts[index], read, axioms); };
  Scalar result = operand(0);
  if (node.op == kFurther) {
    const Scalar right = operand(1);
    return Scalar::Bool(!result.known() || !right.known() ||
                        MovesFurther(Op::kLess, result, right, operand(2), operand(3)));
  }
  switch (node.op) {
    case Op::kDerived:
      return result;
    case Op::kNot:
      return result.known() ? Scalar::Bool(result.is_false()) : result;
    case Op::kAnd:
    case Op::kOr: {
      const auto decides = [&](Scalar value) {
        return node.op == Op::kOr ? value.is_true() : value.is_false();
      };
      for (size_t i = 1; i < parts.size() && !decides(result); ++i) {
        if (const Scalar next = operand(i); decides(next) || !next.known()) result = next;
      }
      return result;
    }
    case Op::kConditional:
      return result.known() ? operand(result.is_true() ? 1 : 2).WidenedTo(node.type) : result;
    case Op::kKnown:
      return Scalar::Bool(result.known());
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kLess:
    case Op::kLessEqual:
    case Op::kGreater:
    case Op::kGreaterEqual:
      return Compare(node.op, result, operand(1));
    case Op::kNegate:
    case Op::kAbs:
    case Op::kFloor:
    case Op::kCeil:
    case Op::kSqrt:
      return Calculate(node.op, result);
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kModulo:
    case Op::kMin:
    case Op::kMax:
      for (size_t i = 1; i < parts.size(); ++i) result = Calculate(node.op, result, operand(i));
      return result;
    // The first two are no operators, and the others are in no formula.
    case Op::kConstant:
    case Op::kVariable:
    case Op::kBound:
    case Op::kIn:
    case Op::kAll:
    case Op::kAny:
    case Op::kSum:
      break;
  }
  return {};
}

FormulaId Formulas::Intern(const Formula& node, std::span<const FormulaId> operands) {
  int64_t tree_size = 1;
  for (FormulaId operand : operands) tree_size += nodes_[operand].tree_size;
  if (tree_size > 1'000'000 + 4 * weight()) {
    overgrown_ = true;
    return Constant(node.type, {});
  }
  const int tag = static_cast<int>(node.op) << 8 | static_cast<int>(node.type) << 4 |
                  (node.constant.known() ? 1 : 0);
  const auto [entry, added] = ids_.try_emplace(
      {tag, ToBits(node.constant), FormulaList(operands.begin(), operands.end())}, size());
  if (added) nodes_[Add(node, std::get<FormulaList>(entry->first))].tree_size = tree_size;
  return entry->second;
}

FormulaId Formulas::Add(const Formula& node, std::span<const FormulaId> operands) {
  absl::InlinedVector<Var, 8> read;
  if (node.op == Op::kVariable) read.push_back(node.variable);
  Formula added = node;
  for (FormulaId operand : operands) {
    read.insert(read.end(), variables(operand).begin(), variables(operand).end());
    added.reads_axioms |= nodes_[operand].reads_axioms;
    added.in_recursion |= nodes_[operand].in_recursion;
  }
  SortUnique(read);
  nodes_.push_back(added);
  variables_.Append(read);
  return FormulaId(operands_.Append(operands));
}

}  // namespace surefoot::search
