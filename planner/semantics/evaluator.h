#pragma once

#include <optional>
#include <span>

#include "planner/expressions/scalar.h"
#include "planner/semantics/bounded.h"
#include "planner/semantics/derived_entry.h"
#include "planner/semantics/state.h"

namespace surefoot {

class Derivations;

// Evaluates expressions in one state, with some objects bound. It borrows all that it is given,
// and so do the strings that it returns.
class Evaluator {
 public:
  // `changes`, in the order of their slots, are read in place of the state's values. `derivations`
  // are given only by themselves, for the value of a derived fact.
  Evaluator(const State& state, std::span<const ObjectId> bound,
            std::span<const Change> changes = {}, Derivations* derivations = nullptr)
      : state_(state), bound_(bound), changes_(changes), derivations_(derivations) {}

  Scalar Evaluate(const Expression& node) const {
    if (node.op == Op::kConstant) return Scalar::Of(node.constant);
    if (node.op == Op::kVariable && node.operands.empty()) return Read(node.index);
    return EvaluateOperator(node);
  }

  // For a number: its value twice, unless it has bounds.
  Bounded<Scalar> Bounds(const Expression& node) const;
  // For an ordering: the values by which an invariant is judged.
  Sides<Scalar> SidesOf(const Expression& ordering) const {
    return WorstSides(ordering.op, Bounds(ordering.operands[0]), Bounds(ordering.operands[1]));
  }

  // For a node with an object type. kNoObject if it is unknown.
  ObjectId ObjectOf(const Expression& node) const;
  // For a kVariable node. Nothing if a key is unknown.
  std::optional<Slot> SlotOf(const Expression& node) const;
  // The same for a kDerived node.
  std::optional<DerivedEntry> EntryOf(const Expression& node) const;

 private:
  class Algebra;

  Scalar Read(Slot slot) const {
    return Scalar::Of(changes_.empty() ? state_.Get(slot) : ReadChanged(slot));
  }
  const Value& ReadChanged(Slot slot) const;

  Scalar EvaluateOperator(const Expression& node) const;
  Scalar EvaluateArithmetic(const Expression& node) const;
  Scalar EvaluateJunction(const Expression& node) const;
  Scalar EvaluateDerived(const Expression& node, Extreme extreme = Extreme::kNeither) const;
  Scalar CompareByBounds(const Expression& node) const;
  template <typename Fold>
  auto FoldOver(const Expression& quantifier, Fold fold) const;
  Scalar EvaluateMembership(const Expression& node) const;

  const State& state_;
  std::span<const ObjectId> bound_;
  std::span<const Change> changes_;
  Derivations* derivations_;
};

}  // namespace surefoot
