#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/compile/flat/quantities.h"
#include "planner/compile/model/model.h"

namespace surefoot::search {

// Turns a model's formulas into quantities and conditions, with what is fixed folded in.
class Folder {
 public:
  // `meanings` has, for each of the model's variables, its quantity or its constant value.
  Folder(const Model& model, std::vector<Affine> meanings, Quantities& quantities)
      : formulas_(model.formulas), meanings_(std::move(meanings)), quantities_(quantities) {}

  // Until the next call, takes these variables to have these values.
  using Assumptions = absl::InlinedVector<std::pair<Var, double>, 2>;
  void Assume(const Assumptions& assumptions);

  Affine Fold(FormulaId formula);
  // Adds what it takes for a condition in normal form to hold. False if it never can.
  bool Require(FormulaId condition, Conjunction& conjunction);

  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  Affine FoldOperator(FormulaId formula);
  Affine FoldConnective(FormulaId formula);
  bool RequireComparison(FormulaId comparison, Conjunction& conjunction);
  bool RequireAny(std::vector<Conjunction> alternatives, Conjunction& conjunction);

  const Formulas& formulas_;
  const std::vector<Affine> meanings_;
  Quantities& quantities_;
  Assumptions assumptions_;
  // Each set of assumptions has a number, from 1. A formula that reads none of them is kept under
  // 0.
  absl::flat_hash_map<Assumptions, int> assumption_ids_;
  int assumption_id_ = 0;
  absl::flat_hash_map<std::pair<FormulaId, int>, Affine> folded_;
  int64_t work_ = 0;
};

}  // namespace surefoot::search
