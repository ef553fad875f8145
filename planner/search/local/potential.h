// How much of the goal a state has, counting stock in hand and work in progress: its net worth.
//
// The goal's conditions are *wants*, and so is whatever an operator that serves a want needs.
// Having some of a want counts for a part of those that it serves. So cargo counts for most of its
// best price, and a signed contract for some of its fee.

#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "planner/search/local/means.h"

namespace surefoot::search {

class Potential {
 public:
  struct Temper {
    // A want counts for this share of what it makes possible.
    double discount = 1;
    // A condition of the goal that holds at the start is often undone on purpose, as by a loan. It
    // counts for this share of one that does not.
    double worth_of_holding = 1;
  };

  // The task and the table must outlive this.
  Potential(const FlatTask& task, const MeansTable& means, const Temper& temper);

  // Higher is nearer to the goal. Only comparisons mean anything.
  double Of(const double* state);
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  // One unit of a want counts for `weight` units of another.
  struct Support {
    int want = 0;
    double weight = 0;
  };
  struct Want {
    Condition condition;
    double span = 1;        // The gap at which a state has none of it.
    double worth = 0;       // Of one unit of that gap. Only the goal's conditions have any.
    double importance = 0;  // What all of it is worth, through the wants that it supports.
    absl::InlinedVector<Support, 2> supports;
  };
  // While a condition of the goal that held at the start fails, the operator that would mend it is
  // owed, as the repayment of a loan is.
  struct Debt {
    Condition condition;
    FlatOperatorId payment;
  };
  // What one use of an operator needs of a want.
  struct Need {
    Want want;
    double units = 1;
    double difficulty = 1;
  };

  void WantGoal(double worth_of_holding);
  void NoteDebt(const Condition& held);
  void Expand(int want);
  void ExpandMeans(int want, const Means& means, double slope, int rivals);
  Need NeedOf(FlatOperatorId op, const Condition& condition, double uses) const;
  void AddSupporter(const Want& supporter, const Support& support);
  const double* AfterDebts(const double* state);

  const FlatTask& task_;
  const MeansTable& means_;
  const double discount_;
  std::vector<Want> wants_;  // Each comes after all those that it supports.
  int expanded_ = 0;         // While building: so many wants are final.
  std::vector<Debt> debts_;
  int64_t work_of_one_ = 0;
  int64_t work_ = 0;

  // For the state at hand.
  std::vector<double> prepared_;  // By want: the units that its supporters count for.
  std::vector<double> after_debts_;
};

}  // namespace surefoot::search
