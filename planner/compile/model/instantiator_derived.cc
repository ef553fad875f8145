// The part of the instantiator that writes out derived facts.

#include <utility>

#include "planner/compile/model/instantiator.h"
#include "planner/compile/model/normal_form.h"
#include "planner/expressions/limits.h"
#include "planner/roles/work.h"

namespace surefoot::search {

FormulaId Instantiator::Derive(const DerivedEntry& entry) {
  const DerivedFact& fact = *entry.fact;
  // Without objects, the reads of a call are exactly those that are written.
  if (!has_objects_ && deriving_ == nullptr) {
    for (const VariableId variable : fact.reads) {
      const Var read = formulas_[Place(variable, {})].variable;
      if (read != kNone) NoteRead(read);
    }
  }
  if (!fact.recursive) {
    if (const auto found = derived_.find(entry); found != derived_.end()) return found->second;
    const FormulaId formula = WriteOut(entry);
    derived_.emplace(entry, formula);
    return formula;
  }
  if (deriving_ != nullptr && deriving_->stratum == fact.stratum) {
    return formulas_.InnerUse(AxiomFor(entry));
  }
  // Those that are undefined already are of higher strata, and wait for this one.
  const size_t waiting = undefined_.size();
  const FormulaId axiom = AxiomFor(entry);
  while (undefined_.size() > waiting) {
    const FormulaId next = undefined_.back();
    undefined_.pop_back();
    const FormulaId definition = WriteOut(DerivedEntry(formulas_.AxiomOf(next).entry));
    formulas_.Define(next, definition, WhetherKnown(model_, definition) != Formulas::kTrue);
  }
  return KeepGoing() ? formulas_.OuterUse(axiom) : Formulas::kFalse;
}

FormulaId Instantiator::AxiomFor(const DerivedEntry& entry) {
  const auto [place, is_new] = derived_.try_emplace(entry, kNone);
  if (is_new) undefined_.push_back(place->second = formulas_.AddAxiom(entry));
  return place->second;
}

FormulaId Instantiator::WriteOut(const DerivedEntry& entry) {
  const Expression& value = entry.fact->value;
  if (!KeepGoing()) return formulas_.Constant(value.type, {});
  const DerivedFact* const outer = std::exchange(deriving_, entry.fact);
  // What the formula reads is noted at each use, so the first has no more reads than the others.
  const size_t reads = reads_.size();
  Arguments bound = entry.arguments;
  FormulaId formula = kNone;
  if (entry.extreme == Extreme::kNeither) {
    formula = Instantiate(value, bound);
  } else {
    const Bounded<FormulaId> bounds = Bounds(value, bound);
    formula = entry.extreme == Extreme::kLow ? bounds.low : bounds.high;
  }
  if (formulas_.overgrown() && overworked_by_ == nullptr) overworked_by_ = entry.fact;
  reads_.resize(reads);
  if (!entry.fact->inline_work) SpendOnDerived(WorkOutsideQuantifiers(value));
  deriving_ = outer;
  return formula;
}

std::optional<std::vector<ObjectId>> Instantiator::Witnesses(const Expression& quantifier,
                                                             const Arguments& bound) {
  if (deriving_ == nullptr || index_ == nullptr) return std::nullopt;
  if (!witnesses_) {
    witnesses_.emplace(state_, std::span<const Change>(),
                       [&](VariableId variable) { return !index_->IsAssigned(variable); });
  }
  std::optional<std::vector<ObjectId>> found = witnesses_->Find(quantifier, bound, world_);
  SpendOnDerived(static_cast<double>(witnesses_->TakeWork()));
  return found;
}

void Instantiator::SpendOnDerived(double work) {
  derivation_work_ += work;
  if (derivation_work_ > kMaxWrittenOutWork && overworked_by_ == nullptr)
    overworked_by_ = deriving_;
}

void Instantiator::Finish() {
  model_.has_derived_facts = !derived_.empty();
  if (!witnesses_) return;
  witnesses_->ForEachUsed([&](VariableId variable, std::span<const Slot> slots) {
    model_.sparse_statics.emplace(variable, slots.size());
    for (const Slot slot : slots) {
      if (!places_.contains(slot)) model_.static_slots.emplace_back(slot, state_.Get(slot));
    }
  });
}

}  // namespace surefoot::search
