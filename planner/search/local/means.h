// Which operators can change each variable, and which way.

#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "planner/compile/flat/flat_task.h"

namespace surefoot::search {

// A change to one variable: up or down for an amount, and to one value for a discrete variable.
using Aim = Id<struct AimTag>;

// An effect that may serve an aim.
struct Means {
  FlatOperatorId op;
  Quantity variable;
  const ComputedEffect* computed = nullptr;  // Null for a simple effect.
  // How far it typically moves the variable that way. 0 if it was never seen to.
  double gain = 1;
};

// How far an operator typically serves an aim.
struct Gain {
  Aim aim;
  double amount = 0;
};

// What an operator uses up of an amount that it tests, and the aim that would make up for it.
struct Consumption {
  Quantity variable;
  Aim refill;
  double amount = 0;
};

class MeansTable {
 public:
  // The task must outlive this.
  explicit MeansTable(const FlatTask& task);

  int aim_count() const { return means_.size(); }
  std::span<const Means> MeansTo(Aim aim) const { return means_[aim]; }
  std::span<const Gain> GainsOf(FlatOperatorId op) const { return gains_[op]; }
  std::span<const Consumption> ConsumptionOf(FlatOperatorId op) const { return consumption_[op]; }
  // The size of a usual change to the quantity. Positive.
  double StepOf(Quantity quantity) const;

  // For an amount.
  Aim AimToward(Quantity variable, double direction) const {
    return Aim(first_aims_[variable] + (direction > 0 ? 1 : 0));
  }

  // Calls `visit(aim, slope)` for each change that may bring a failing condition nearer to holding
  // from `value`. The slope is how much nearer for each unit, or 0 for a discrete variable.
  // Requires a condition that is no disjunction.
  template <typename Visit>
  void ForEachAim(const Condition& condition, double value, const double* state,
                  Visit visit) const {
    const bool may_rise = !(value > condition.high);
    const bool may_fall = !(value < condition.low);
    for (const auto& [variable, slope] : task_.quantities.Slopes(condition.quantity)) {
      if (!task_.IsDiscrete(variable)) {
        if (may_rise) visit(AimToward(variable, slope), std::abs(slope));
        if (may_fall) visit(AimToward(variable, -slope), std::abs(slope));
        continue;
      }
      Aim aim = first_aims_[variable];
      for (const double other : values_[variable]) {
        const bool rises = (other - state[variable]) * slope > 0;
        const bool helps = variable == condition.quantity
                               ? condition.Admits(other)
                               : other != state[variable] && (rises ? may_rise : may_fall);
        if (helps) visit(aim, 0.0);
        ++aim;
      }
    }
  }

 private:
  using Filing = std::vector<std::pair<int, Means>>;

  void Survey();
  void FileDiscrete(const Means& means, std::span<const Addend> inputs, double constant,
                    Filing& filing) const;
  void FileAmount(Means means, double least_change, double most_change, Filing& filing) const;
  std::pair<double, double> Probe(const ComputedEffect& effect, std::vector<double>& state) const;
  void NoteConsumption(const FlatOperator& op, const Means& means, double direction,
                       std::vector<Consumption>& consumption) const;

  const FlatTask& task_;
  // By variable: the values that the task names, ascending. For an amount, only the extremes.
  Lists<double> values_;
  std::vector<double> steps_;
  std::vector<Aim> first_aims_;
  Lists<Means> means_;
  Lists<Gain> gains_;
  Lists<Consumption> consumption_;
};

}  // namespace surefoot::search
