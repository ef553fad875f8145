#include "planner/search/local/prices.h"

#include <algorithm>
#include <cmath>

namespace surefoot::search {
namespace {

// Unit prices follow a chain of production this far back. Around a loop they would rise for ever.
constexpr int kUnitRounds = 5;
constexpr int kMostSetUpRounds = 64;
// These are in typical costs: of a step that costs nothing, and of an amount that nothing refills.
constexpr double kFreeStep = 0.01;
constexpr double kShortage = 1000;

}  // namespace

Prices::Prices(const FlatTask& task, const MeansTable& means, Budget& budget)
    : task_(task), means_(means), routes_(task, PriceUnits(budget)) {
  PriceSetUps(budget);
}

// Returns the price of using each operator.
std::vector<double> Prices::PriceUnits(Budget& budget) {
  std::vector<double> positive;
  for (const FlatOperator& op : task_.operators) {
    const double cost = task_.Cost(op, task_.start.data());
    costs_.push_back(cost > 0 ? cost : 0);
    if (cost > 0 && !op.is_move()) positive.push_back(cost);
  }
  if (!positive.empty()) {
    const auto middle = positive.begin() + std::ssize(positive) / 2;
    std::ranges::nth_element(positive, middle);
    typical_cost_ = *middle;
  }
  for (double& cost : costs_) cost += kFreeStep * typical_cost_;

  units_.assign(means_.aim_count(), HUGE_VAL);
  for (int round = 0; round < kUnitRounds; ++round) {
    for (Aim aim(0); aim < means_.aim_count(); ++aim) {
      const std::span<const Means> all = means_.MeansTo(aim);
      if (all.empty() || task_.IsDiscrete(all[0].variable)) continue;
      double least = HUGE_VAL;
      for (const Means& means : all) {
        if (means.gain > 0) least = std::min(least, OfUsing(means.op, means.variable) / means.gain);
      }
      units_[aim] = least;
      budget.Spend(2 * std::ssize(all));
    }
  }
  std::vector<double> prices;
  for (FlatOperatorId op(0); op < task_.operator_count(); ++op)
    prices.push_back(OfUsing(op, kNone));
  return prices;
}

void Prices::PriceSetUps(Budget& budget) {
  const double* start = task_.start.data();
  set_ups_.assign(means_.aim_count(), HUGE_VAL);
  std::vector<double> readiness(task_.operator_count());
  for (int round = 0; round < kMostSetUpRounds; ++round) {
    for (FlatOperatorId op(0); op < task_.operator_count(); ++op) {
      readiness[op] = Estimate(task_.operators[op], start);
    }
    bool improved = false;
    for (Aim aim(0); aim < means_.aim_count(); ++aim) {
      for (const Means& means : means_.MeansTo(aim)) {
        double price = readiness[means.op];
        if (task_.IsDiscrete(means.variable)) price += routes_.LengthOf(means.op);
        if (price >= set_ups_[aim]) continue;
        if (means.computed != nullptr) price += Estimate(means.computed->conditions, start);
        if (means.gain == 0) price += kShortage * typical_cost_;
        if (!(price < set_ups_[aim])) continue;
        improved |= price < 0.9 * set_ups_[aim];
        set_ups_[aim] = price;
      }
    }
    if (!budget.Spend(TakeWork() + 2 * task_.operator_count()) || !improved) return;
  }
}

double Prices::OfUsing(FlatOperatorId op, Quantity product) const {
  double price = costs_[op];
  for (const Consumption& used : means_.ConsumptionOf(op)) {
    if (used.variable != product && std::isfinite(units_[used.refill])) {
      price += used.amount * units_[used.refill];
    }
  }
  return price;
}

double Prices::OfMoving(Quantity quantity, double direction) const {
  double least = HUGE_VAL;
  for (const auto& [variable, slope] : task_.quantities.Slopes(quantity)) {
    if (task_.IsDiscrete(variable)) continue;
    least =
        std::min(least, units_[means_.AimToward(variable, direction * slope)] / std::abs(slope));
  }
  return least;
}

double Prices::EstimateFrom(double value, const Condition& condition, const double* state) {
  double least = HUGE_VAL;
  const std::span<const Conjunction> alternatives =
      task_.quantities.Alternatives(condition.quantity);
  for (const Conjunction& alternative : alternatives) {
    least = std::min(least, Estimate(alternative, state));
  }
  if (!alternatives.empty()) return least;

  const double gap = std::isnan(value) ? 1 : condition.GapFrom(value);
  means_.ForEachAim(condition, value, state, [&](Aim aim, double slope) {
    work_ += 2;
    double price = set_ups_[aim];
    if (slope > 0 && std::isfinite(units_[aim])) price += gap / slope * units_[aim];
    least = std::min(least, price);
  });
  work_ += 3;
  if (std::isfinite(least) || task_.IsDiscrete(condition.quantity)) return least;
  return kShortage * typical_cost_;
}

double Prices::Estimate(std::span<const Condition> conditions, const double* state) {
  double total = 0;
  for (const Condition& condition : conditions) total += Estimate(condition, state);
  work_ += std::ssize(conditions);
  return total;
}

double Prices::Estimate(const FlatOperator& op, const double* state) {
  double total = Estimate(op.conditions, state);
  for (const Position& position : op.positions) {
    const double here = state[position.variable];
    if (here == position.place) continue;
    const double length = routes_.Usual(here, position).length;
    // An operator that is no move may lead there yet.
    total += std::isfinite(length)
                 ? length
                 : EstimateFrom(here, {position.variable, position.place, position.place}, state);
  }
  work_ += 2 + op.work;
  return total;
}

}  // namespace surefoot::search
