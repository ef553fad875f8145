// The part of the instantiator that writes out counts and sums.

#include <algorithm>
#include <utility>

#include "planner/compile/model/instantiator.h"
#include "planner/compile/model/normal_form.h"

namespace surefoot::search {

// As semantics/bounded.h asks for. Where nothing can be unknown, both bounds come out as the
// formula of the sum written out.
class Instantiator::Algebra {
 public:
  using Term = FormulaId;

  Algebra(Instantiator& instantiator, Arguments& bound)
      : instantiator_(instantiator), formulas_(instantiator.formulas_), bound_(bound) {}

  FormulaId Exact(const Expression& node) { return instantiator_.Instantiate(node, bound_); }
  Bounded<FormulaId> OfSum(const Expression& node) {
    FormulaList lows;
    FormulaList highs;
    instantiator_.ForEachObject(node, bound_, [&] {
      const Bounded<FormulaId> addend = BoundsOfAddend(node.operands[0], *this);
      lows.push_back(addend.low);
      highs.push_back(addend.high);
      return true;
    });
    const FormulaId low = instantiator_.AddUp(node.type, std::move(lows));
    const FormulaId high = instantiator_.AddUp(node.type, std::move(highs));
    return {instantiator_.Label(low, node, bound_), instantiator_.Label(high, node, bound_)};
  }
  Bounded<FormulaId> OfFact(const Expression& node) {
    return {instantiator_.Named(node, bound_, Extreme::kLow),
            instantiator_.Named(node, bound_, Extreme::kHigh)};
  }
  FormulaId Zero(Type type) { return instantiator_.Constant(Value::Int(0), type); }
  FormulaId Unknown() { return formulas_.Constant(Type::kBool, {}); }
  FormulaId IsKnown(FormulaId id) { return WhetherKnown(instantiator_.model_, id); }
  static bool AreSame(FormulaId a, FormulaId b) { return a == b; }
  FormulaId If(Type type, FormulaId condition, FormulaId then, FormulaId otherwise) {
    return formulas_.Make(Op::kConditional, type, {condition, then, otherwise});
  }
  FormulaId Apply(Op op, Type type, FormulaId a, FormulaId b) {
    const bool is_unary =
        op == Op::kNegate || op == Op::kFloor || op == Op::kCeil || op == Op::kSqrt;
    return is_unary ? formulas_.Make(op, type, {a}) : formulas_.Make(op, type, {a, b});
  }

 private:
  Instantiator& instantiator_;
  Formulas& formulas_;
  Arguments& bound_;
};

FormulaId Instantiator::Sum(const Expression& node, Arguments& bound) {
  FormulaList terms;
  ForEachObject(node, bound, [&] {
    terms.push_back(Instantiate(node.operands[0], bound));
    return true;
  });
  return Label(AddUp(node.type, std::move(terms)), node, bound);
}

// The same formula as for the sum written out, less the terms that are 0.
FormulaId Instantiator::AddUp(Type type, FormulaList terms) {
  const FormulaId zero = Constant(Value::Int(0), type);
  terms.erase(std::remove(terms.begin(), terms.end(), zero), terms.end());
  if (terms.empty()) return zero;
  return terms.size() == 1 ? terms[0] : formulas_.Make(Op::kAdd, type, terms);
}

Bounded<FormulaId> Instantiator::Bounds(const Expression& node, Arguments& bound) {
  Algebra algebra(*this, bound);
  return BoundsOf(node, algebra);
}

FormulaId Instantiator::CompareByBounds(const Expression& node, Arguments& bound) {
  const Bounded<FormulaId> left = Bounds(node.operands[0], bound);
  const Bounded<FormulaId> right = Bounds(node.operands[1], bound);
  Algebra algebra(*this, bound);
  return CompareBounds(node.op, left, right, algebra);
}

Sides<FormulaId> Instantiator::SidesOf(const Expression& ordering, Arguments& bound) {
  const Bounded<FormulaId> left = Bounds(ordering.operands[0], bound);
  return WorstSides(ordering.op, left, Bounds(ordering.operands[1], bound));
}

FormulaId Instantiator::Label(FormulaId formula, const Expression& node, const Arguments& bound) {
  // A bool is taken apart, so that an explanation can name the part that fails.
  if (IsNumber(node.type) && !formulas_.operands(formula).empty()) {
    model_.labels.insert_or_assign(formula, GroundExpression{&node, bound});
  }
  return formula;
}

}  // namespace surefoot::search
