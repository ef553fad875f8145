#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "planner/compile/model/model.h"
#include "planner/compile/model/role_index.h"
#include "planner/semantics/bounded.h"
#include "planner/semantics/witnesses.h"

namespace surefoot::search {

// Turns expressions into formulas, and adds to the model each slot and string that it meets.
class Instantiator {
 public:
  // With no `index`, no slot is static.
  // Once `keep_going` is false, quantifiers are cut short, and the model is of no use.
  Instantiator(const State& state, const RoleIndex* index, Model& model,
               std::function<bool()> keep_going);

  bool KeepGoing() { return overworked_by_ == nullptr && keep_going_(); }
  // The derived fact, if any, at which it stopped for having written out too much.
  const DerivedFact* overworked_by() const { return overworked_by_; }
  // Call once, at the end. Gives the model what it must know of the derived facts.
  void Finish();

  FormulaId Instantiate(const Expression& node, Arguments& bound);
  // For an ordering: the values by which an invariant is judged.
  Sides<FormulaId> SidesOf(const Expression& ordering, Arguments& bound);

  // Visits each variable that `target` may mean, with the condition under which it does.
  void ForEachTarget(const Expression& target, Arguments& bound,
                     absl::FunctionRef<void(Var, FormulaId)> visit);

  // Whether `subject`, a string, is one of `texts`.
  FormulaId IsAmong(FormulaId subject, std::span<const std::string> texts);

  bool MayBeForgotten(VariableId variable) const { return forgotten_.contains(variable); }
  // Whether the variable may change in a way that no guard sees.
  bool IsUnguarded(VariableId variable) const {
    return MayBeForgotten(variable) || assumed_.contains(variable);
  }

  void NoteRead(Var variable) { reads_.push_back(variable); }
  // The variables read since the last call, as written: folding hides none. Ascending.
  std::span<const Var> TakeReads();

 private:
  class Algebra;

  FormulaId Constant(const Value& value, Type type);
  FormulaId Junction(const Expression& node, Arguments& bound);
  // Calls `visit()` with each object that may matter to the quantifier bound, until it is false.
  void ForEachObject(const Expression& quantifier, Arguments& bound,
                     absl::FunctionRef<bool()> visit);
  FormulaId Entry(const Expression& node, Arguments& bound, Arguments& keys, Extreme extreme);
  FormulaId Named(const Expression& node, Arguments& bound, Extreme extreme);
  FormulaId Select(FormulaId key, std::span<const ObjectId> objects,
                   absl::FunctionRef<FormulaId(ObjectId)> entry);
  FormulaId Place(VariableId variable, std::span<const ObjectId> keys);
  void ChooseKeys(const Expression& target, Arguments& bound, Arguments& keys, FormulaId condition,
                  absl::FunctionRef<void(Var, FormulaId)> visit);
  // The object that a key names, or kNoObject if that depends on the state: then see `formula`.
  ObjectId FixedKey(const Expression& key, Arguments& bound, FormulaId& formula);

  // In instantiator_sums.cc.
  FormulaId Sum(const Expression& node, Arguments& bound);
  FormulaId AddUp(Type type, FormulaList terms);
  Bounded<FormulaId> Bounds(const Expression& node, Arguments& bound);
  FormulaId CompareByBounds(const Expression& node, Arguments& bound);
  // Lets explanations call the formula what the role does, and not write it out.
  FormulaId Label(FormulaId formula, const Expression& node, const Arguments& bound);

  // In instantiator_derived.cc.
  FormulaId Derive(const DerivedEntry& entry);
  FormulaId WriteOut(const DerivedEntry& entry);
  FormulaId AxiomFor(const DerivedEntry& entry);
  std::optional<std::vector<ObjectId>> Witnesses(const Expression& quantifier,
                                                 const Arguments& bound);
  void SpendOnDerived(double work);

  const State& state_;
  const World& world_;
  const RoleIndex* index_;
  Model& model_;
  Formulas& formulas_;
  const bool has_objects_;
  const std::function<bool()> keep_going_;
  absl::flat_hash_set<VariableId> assumed_;
  absl::flat_hash_set<VariableId> forgotten_;
  absl::flat_hash_map<Slot, FormulaId> places_;
  std::vector<Var> reads_;
  std::vector<Var> taken_reads_;

  // The formula of an entry, or its axiom.
  absl::flat_hash_map<DerivedEntry, FormulaId> derived_;
  std::vector<FormulaId> undefined_;       // Axioms.
  const DerivedFact* deriving_ = nullptr;  // The innermost fact that is being written out.
  std::optional<WitnessFinder> witnesses_;
  double derivation_work_ = 0;
  const DerivedFact* overworked_by_ = nullptr;
};

}  // namespace surefoot::search
