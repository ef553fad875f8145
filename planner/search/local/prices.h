// Guesses at what it costs to make a condition hold, for choosing among the ways to do it.
//
// Each aim has two prices, worked out once, from the start. Its *unit price* is that of moving an
// amount by 1, with all that this uses up. Its *set-up price* is that of getting ready to.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/base/budget.h"
#include "planner/search/local/means.h"
#include "planner/search/local/routes.h"

namespace surefoot::search {

class Prices {
 public:
  // The task and the table must outlive this.
  Prices(const FlatTask& task, const MeansTable& means, Budget& budget);

  Routes& routes() { return routes_; }
  // The cost of an ordinary step. Positive.
  double typical_cost() const { return typical_cost_; }
  // The operator's cost, and the price of what it uses up other than `product`.
  double OfUsing(FlatOperatorId op, Quantity product) const;
  // The cheapest unit price of moving the quantity that way, or infinity.
  double OfMoving(Quantity quantity, double direction) const;

  // 0 if the condition holds, and infinite if it never will. Where only an amount is short that
  // nothing refills, the guess is high but finite.
  double Estimate(const Condition& condition, const double* state) {
    const double value = task_.quantities.Value(condition.quantity, state);
    return condition.Admits(value) ? 0 : EstimateFrom(value, condition, state);
  }
  // The same, if the quantity had a value that the condition does not admit.
  double EstimateFrom(double value, const Condition& condition, const double* state);
  double Estimate(std::span<const Condition> conditions, const double* state);
  // For all of an operator's preconditions.
  double Estimate(const FlatOperator& op, const double* state);

  size_t bytes() const { return routes_.bytes(); }
  int64_t TakeWork() { return std::exchange(work_, 0) + routes_.TakeWork(); }

 private:
  std::vector<double> PriceUnits(Budget& budget);
  void PriceSetUps(Budget& budget);

  const FlatTask& task_;
  const MeansTable& means_;
  std::vector<double> costs_;  // By operator, at the start. Positive.
  double typical_cost_ = 1;
  std::vector<double> units_;    // By aim. Infinite where there are no means.
  std::vector<double> set_ups_;  // By aim.
  Routes routes_;
  int64_t work_ = 0;
};

}  // namespace surefoot::search
