#include "planner/semantics/evaluator.h"

#include <algorithm>

namespace surefoot {
namespace {

// Folds bools under `||` (where true is decisive) or `&&` (where false is).
class ThreeValuedFold {
 public:
  explicit ThreeValuedFold(bool decisive) : decisive_(decisive), result_(Scalar::Bool(!decisive)) {}

  // Returns whether the result is now decided.
  bool Add(Scalar operand) {
    if (operand.known() && operand.is_true() != decisive_) return false;
    result_ = operand;
    return operand.known();
  }
  Scalar result() const { return result_; }

 private:
  bool decisive_;
  Scalar result_;
};

}  // namespace

const Value& Evaluator::ReadChanged(Slot slot) const {
  const auto found = std::ranges::lower_bound(changes_, slot, {}, &Change::slot);
  return found != changes_.end() && found->slot == slot ? found->value : state_.Get(slot);
}

ObjectId Evaluator::ObjectOf(const Expression& node) const {
  if (node.op == Op::kBound) return bound_[node.index];
  const Scalar name = Evaluate(node);
  return name.known() ? state_.world().objects().Find(name.as_string()) : kNoObject;
}

std::optional<Slot> Evaluator::SlotOf(const Expression& node) const {
  if (node.operands.empty()) return node.index;
  Arguments keys;
  for (const Expression& key : node.operands) {
    keys.push_back(ObjectOf(key));
    if (keys.back() == kNoObject) return std::nullopt;
  }
  return state_.world().SlotOf(node.index, keys);
}

Scalar Evaluator::EvaluateOperator(const Expression& node) const {
  const std::vector<Expression>& operands = node.operands;
  switch (node.op) {
    case Op::kConstant:
      return Scalar::Of(node.constant);
    case Op::kVariable: {
      const std::optional<Slot> slot = SlotOf(node);
      return slot ? Read(*slot) : Scalar();
    }
    case Op::kBound:
      return Scalar::String(state_.world().ObjectName(bound_[node.index]));
    case Op::kNot: {
      const Scalar operand = Evaluate(operands[0]);
      return operand.known() ? Scalar::Bool(operand.is_false()) : operand;
    }
    case Op::kAnd:
    case Op::kOr:
      return EvaluateJunction(node);
    case Op::kAll:
    case Op::kAny:
      return EvaluateQuantifier(node);
    case Op::kKnown:
      return Scalar::Bool(Evaluate(operands[0]).known());
    case Op::kIn:
      return EvaluateMembership(node);
    case Op::kConditional: {
      const Scalar condition = Evaluate(operands[0]);
      if (!condition.known()) return {};
      return Evaluate(operands[condition.is_true() ? 1 : 2]).WidenedTo(node.type);
    }
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kLess:
    case Op::kLessEqual:
    case Op::kGreater:
    case Op::kGreaterEqual:
      return Compare(node.op, Evaluate(operands[0]), Evaluate(operands[1]));
    case Op::kNegate:
    case Op::kAbs:
    case Op::kFloor:
    case Op::kCeil:
      return Calculate(node.op, Evaluate(operands[0]));
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kModulo:
    case Op::kMin:
    case Op::kMax:
      return EvaluateArithmetic(node);
  }
  return {};
}

Scalar Evaluator::EvaluateArithmetic(const Expression& node) const {
  Scalar result = Evaluate(node.operands[0]);
  for (const Expression& operand : std::span(node.operands).subspan(1)) {
    result = Calculate(node.op, result, Evaluate(operand));
  }
  return result;
}

Scalar Evaluator::EvaluateJunction(const Expression& node) const {
  ThreeValuedFold fold(node.op == Op::kOr);
  for (const Expression& operand : node.operands) {
    if (fold.Add(Evaluate(operand))) break;
  }
  return fold.result();
}

Scalar Evaluator::EvaluateQuantifier(const Expression& node) const {
  Arguments bound(bound_.begin(), bound_.end());
  bound.push_back(kNoObject);
  const Evaluator inner(state_, bound, changes_);
  ThreeValuedFold fold(node.op == Op::kAny);
  for (const ObjectId object : state_.world().ObjectsOf(node.index)) {
    bound.back() = object;
    if (fold.Add(inner.Evaluate(node.operands[0]))) break;
  }
  return fold.result();
}

Scalar Evaluator::EvaluateMembership(const Expression& node) const {
  const Scalar subject = Evaluate(node.operands[0]);
  ThreeValuedFold fold(true);
  for (const Expression& item : std::span(node.operands).subspan(1)) {
    if (fold.Add(Compare(Op::kEqual, subject, Evaluate(item)))) break;
  }
  return fold.result();
}

}  // namespace surefoot
