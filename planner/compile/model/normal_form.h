#pragma once

#include <utility>
#include <vector>

#include "planner/compile/model/model.h"

namespace surefoot::search {

// A formula, never itself unknown, for whether `id` is known. It is kTrue wherever the model's
// assumptions allow, and they allow more once it is settled which variables are tame.
FormulaId WhetherKnown(Model& model, FormulaId id);

// A formula, never unknown, for whether `condition` is true.
FormulaId WhetherTrue(Model& model, FormulaId condition);

// Brings conditions into the model's normal form, where negations sit inside the tests.
// Requires that it is settled which variables are tame.
class Normalizer {
 public:
  explicit Normalizer(Model& model) : model_(model), formulas_(model.formulas) {}

  // A formula that is true just where `condition` has the value `wanted`.
  FormulaId Normalize(FormulaId condition, bool wanted = true);
  // Gives the model the definition of one more of the axioms' tests that it has made. False if none
  // is left.
  bool DefineNextAxiomTest();

 private:
  FormulaId Rewrite(FormulaId condition, bool wanted);
  FormulaId Comparison(Op op, FormulaId left, FormulaId right);
  FormulaId AxiomTest(FormulaId condition, bool wanted);

  Model& model_;
  Formulas& formulas_;
  std::vector<FormulaId> done_;                        // Two for each formula.
  std::vector<std::pair<FormulaId, bool>> undefined_;  // Axioms and uses, and the value wanted.
};

}  // namespace surefoot::search
