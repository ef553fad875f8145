#include "planner/semantics/evaluator.h"

#include <algorithm>

#include "planner/roles/work.h"
#include "planner/semantics/derivations.h"

namespace surefoot {
namespace {

// Folds bools under `||` (where true is decisive) or `&&` (where false is).
class ThreeValuedFold {
 public:
  explicit ThreeValuedFold(bool decisive) : decisive_(decisive), result_(Scalar::Bool(!decisive)) {}

  // Returns whether the result is now decided.
  bool Add(const Evaluator& evaluator, const Expression& operand) {
    return Add(evaluator.Evaluate(operand));
  }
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

class SumFold {
 public:
  explicit SumFold(Type type) : result_(Scalar::Int(0).WidenedTo(type)) {}

  // Returns whether the result is now decided.
  bool Add(const Evaluator& evaluator, const Expression& operand) {
    result_ = Calculate(Op::kAdd, result_, evaluator.Evaluate(operand));
    return !result_.known();
  }
  Scalar result() const { return result_; }

 private:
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

std::optional<DerivedEntry> Evaluator::EntryOf(const Expression& node) const {
  DerivedEntry entry = {node.fact};
  for (const Expression& argument : node.operands) {
    entry.arguments.push_back(ObjectOf(argument));
    if (entry.arguments.back() == kNoObject) return std::nullopt;
  }
  return entry;
}

template <typename Fold>
auto Evaluator::FoldOver(const Expression& quantifier, Fold fold) const {
  const Expression& body = quantifier.operands[0];
  Arguments bound(bound_.begin(), bound_.end());
  bound.push_back(kNoObject);
  const Evaluator inner(state_, bound, changes_, derivations_);
  const auto decides = [&](ObjectId object) {
    bound.back() = object;
    return fold.Add(inner, body);
  };
  const auto fold_until = [&](const auto& objects, const auto& is_last) {
    for (const ObjectId object : objects) {
      if (is_last(object)) break;
    }
    return fold.result();
  };
  const ObjectRange all = state_.world().ObjectsOf(quantifier.index);
  if (derivations_ == nullptr) return fold_until(all, decides);

  if (derivations_->exhausted()) return fold.result();
  const double work = WorkOutsideQuantifiers(body);
  derivations_->Spend(work);
  const auto is_last = [&](ObjectId object) {
    return !derivations_->Spend(work) || decides(object);
  };
  const auto witnesses = derivations_->Witnesses(quantifier, bound_, state_);
  return witnesses ? fold_until(*witnesses, is_last) : fold_until(all, is_last);
}

// As bounded.h asks for.
class Evaluator::Algebra {
 public:
  using Term = Scalar;

  explicit Algebra(const Evaluator& evaluator) : evaluator_(evaluator) {}

  Scalar Exact(const Expression& node) const { return evaluator_.Evaluate(node); }
  Bounded<Scalar> OfSum(const Expression& node) const {
    return evaluator_.FoldOver(node, BoundsFold{{Zero(node.type), Zero(node.type)}});
  }
  Bounded<Scalar> OfFact(const Expression& node) const {
    return {evaluator_.EvaluateDerived(node, Extreme::kLow),
            evaluator_.EvaluateDerived(node, Extreme::kHigh)};
  }
  static Scalar Zero(Type type) { return Scalar::Int(0).WidenedTo(type); }
  static Scalar Unknown() { return {}; }
  static Scalar IsKnown(Scalar value) { return Scalar::Bool(value.known()); }
  static bool AreSame(Scalar a, Scalar b) { return Compare(Op::kEqual, a, b).is_true(); }
  static Scalar If(Type type, Scalar condition, Scalar then, Scalar otherwise) {
    if (!condition.known()) return {};
    return (condition.is_true() ? then : otherwise).WidenedTo(type);
  }
  static Scalar Apply(Op op, Type /*type*/, Scalar a, Scalar b) {
    if (IsComparison(op)) return Compare(op, a, b);
    if (op != Op::kAnd && op != Op::kOr) return Calculate(op, a, b);
    ThreeValuedFold fold(op == Op::kOr);
    if (!fold.Add(a)) fold.Add(b);
    return fold.result();
  }

 private:
  struct BoundsFold {
    bool Add(const Evaluator& evaluator, const Expression& operand) {
      Algebra algebra(evaluator);
      const Bounded<Scalar> addend = BoundsOfAddend(operand, algebra);
      sum = {Calculate(Op::kAdd, sum.low, addend.low), Calculate(Op::kAdd, sum.high, addend.high)};
      return false;
    }
    Bounded<Scalar> result() const { return sum; }

    Bounded<Scalar> sum;
  };

  const Evaluator& evaluator_;
};

Bounded<Scalar> Evaluator::Bounds(const Expression& node) const {
  Algebra algebra(*this);
  return BoundsOf(node, algebra);
}

Scalar Evaluator::CompareByBounds(const Expression& node) const {
  Algebra algebra(*this);
  return CompareBounds(node.op, Bounds(node.operands[0]), Bounds(node.operands[1]), algebra);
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
      return FoldOver(node, ThreeValuedFold(node.op == Op::kAny));
    case Op::kSum:
      return FoldOver(node, SumFold(node.type));
    case Op::kDerived:
      return EvaluateDerived(node);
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
      if (node.has_bounds) return CompareByBounds(node);
      return Compare(node.op, Evaluate(operands[0]), Evaluate(operands[1]));
    case Op::kNegate:
    case Op::kAbs:
    case Op::kFloor:
    case Op::kCeil:
    case Op::kSqrt:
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

Scalar Evaluator::EvaluateDerived(const Expression& node, Extreme extreme) const {
  std::optional<DerivedEntry> entry = EntryOf(node);
  if (!entry) return {};
  entry->extreme = extreme;
  if (node.fact->inline_work) {
    return Evaluator(state_, entry->arguments, changes_).Evaluate(node.fact->value);
  }
  Derivations& derivations =
      derivations_ != nullptr ? *derivations_ : Derivations::Of(state_, changes_);
  return derivations.Read(*entry, state_);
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
