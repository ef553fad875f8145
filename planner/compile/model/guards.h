#pragma once

#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/compile/model/instantiator.h"
#include "planner/compile/model/model.h"
#include "planner/compile/model/normal_form.h"

namespace surefoot::search {

// Turns invariants into preconditions: for each call, what must be true beforehand so that its
// effects break none.
class GuardWriter {
 public:
  // Given a `start`, the model assumes that just those invariants hold that hold there.
  GuardWriter(Instantiator& instantiator, Normalizer& normalizer, Model& model, const State* start)
      : instantiator_(instantiator),
        normalizer_(normalizer),
        model_(model),
        formulas_(model.formulas),
        start_(start) {}

  // Takes in those that the model's calls could break. False once `keep_going` is.
  bool GroundInvariants(const World& world, absl::FunctionRef<bool()> keep_going);

  // Pairs each ground invariant that reads what the call assigns with its precondition.
  // Requires the call's effects.
  std::vector<std::pair<int, FormulaId>> GuardsOf(CallId call);

 private:
  struct Part {
    FormulaId condition = kNone;
    // The sides that should be the smaller and the larger, if it is written as an inequality.
    FormulaId smaller = kNone;
    FormulaId larger = kNone;
    FormulaId exempt = Formulas::kFalse;  // Where the `if` of its `all` may leave its object out.
    bool upheld = false;                  // It is assumed to hold at the start, and so for good.
  };

  bool Ground(const World& world, const Expression& node, Arguments& bound, FormulaId exempt,
              absl::FunctionRef<bool()> keep_going);
  FormulaId Guard(const Part& part);
  FormulaId NoFurther(const Part& part);
  FormulaId After(FormulaId formula);
  FormulaId UseAfter(FormulaId use);
  FormulaId AxiomAfter(FormulaId axiom);

  Instantiator& instantiator_;
  Normalizer& normalizer_;
  Model& model_;
  Formulas& formulas_;
  const State* start_;
  std::vector<Part> parts_;
  Lists<int> readers_;                               // By variable: ground invariants.
  absl::flat_hash_map<FormulaId, FormulaId> after_;  // For the current call.
  // Axioms of the state after it that lack their definitions, each with its original.
  std::vector<std::pair<FormulaId, FormulaId>> undefined_;
};

}  // namespace surefoot::search
