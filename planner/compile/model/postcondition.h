#pragma once

#include <span>
#include <vector>

#include "planner/compile/model/instantiator.h"
#include "planner/compile/model/model.h"

namespace surefoot::search {

// `variable = value`, made where `condition` is true.
struct GroundAssignment {
  Var variable = kNone;
  FormulaId condition = Formulas::kTrue;
  FormulaId value = kNone;
  bool additive = false;  // The value is the variable plus or minus an amount.
  bool predicted = true;  // It comes from the postcondition, and not from `assumes` or `forgets`.
};

// Grounds postconditions, and combines the assignments that meet in one place as Predict does.
class PostconditionGrounder {
 public:
  PostconditionGrounder(const World& world, Instantiator& instantiator, Model& model)
      : world_(world), instantiator_(instantiator), model_(model), formulas_(model.formulas) {}

  // Assignments of which the last that applies to a variable wins, valid until the next call.
  // Adds to `requirements` whatever must hold for it to be known which of them are made, and where.
  std::span<const GroundAssignment> Ground(const Call& call, std::vector<FormulaId>& requirements);

 private:
  void Add(const Assignment& assignment, bool predicted, Arguments& bound,
           std::vector<FormulaId>& requirements);
  void Combine(std::span<GroundAssignment> rivals);
  GroundAssignment AddUp(std::span<const GroundAssignment> additive);
  GroundAssignment Reconcile(std::span<const GroundAssignment> rivals);
  FormulaId AnyMade(std::span<const GroundAssignment> assignments);
  FormulaId FirstMade(std::span<const GroundAssignment> assignments);

  const World& world_;
  Instantiator& instantiator_;
  Model& model_;
  Formulas& formulas_;
  std::vector<GroundAssignment> written_;
  std::vector<GroundAssignment> combined_;
};

}  // namespace surefoot::search
