#include "planner/search/local/penalties.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace surefoot::search {
namespace {

// First prices, in typical costs: of overdrawing by one step, of missing the goal by one step, and
// of missing a part of it that is no amount.
constexpr double kOverdraftRate = 5;
constexpr double kShortfallRate = 10;
constexpr double kMissRate = 200;
constexpr double kHighestRate = 1e9;
constexpr double kRaise = 1.2;
// Even the least flaw counts as this many steps.
constexpr double kLeastSteps = 0.3;

}  // namespace

Penalties::Penalties(const FlatTask& task, const MeansTable& means, const Prices& prices)
    : task_(task), means_(means), prices_(prices) {
  Reset();
}

Penalties::Tariff Penalties::TariffAt(double typical_costs, Quantity quantity) const {
  return {typical_costs * prices_.typical_cost(), means_.StepOf(quantity)};
}

void Penalties::Reset() {
  overdrafts_.assign(task_.quantities.size(), {});
  shortfalls_.clear();
  for (const Condition& condition : task_.goal.conditions) {
    const double rate = task_.IsAmount(condition.quantity) ? kShortfallRate : kMissRate;
    shortfalls_.push_back(TariffAt(rate, condition.quantity));
  }
}

void Penalties::Tolerate(Quantity quantity) {
  overdrafts_[quantity] = TariffAt(kOverdraftRate, quantity);
}

double Penalties::Of(const Flaw& flaw) const {
  const Condition& condition = *flaw.condition;
  const Tariff& tariff = flaw.of_goal ? shortfalls_[&condition - task_.goal.conditions.data()]
                                      : overdrafts_[condition.quantity];
  if (std::isnan(flaw.value) || !task_.IsAmount(condition.quantity)) return tariff.rate;
  const double gap = condition.GapFrom(flaw.value);
  return tariff.rate * (kLeastSteps + gap / tariff.step);
}

void Penalties::Raise(std::span<const Flaw> flaws) {
  Quantity last;
  for (const Flaw& flaw : flaws) {
    const Condition& condition = *flaw.condition;
    const bool is_repeat = std::exchange(last, condition.quantity) == condition.quantity;
    if (is_repeat && !flaw.of_goal) continue;
    Tariff& tariff = flaw.of_goal ? shortfalls_[&condition - task_.goal.conditions.data()]
                                  : overdrafts_[condition.quantity];
    tariff.rate = std::min(tariff.rate * kRaise, kHighestRate * prices_.typical_cost());
  }
}

}  // namespace surefoot::search
