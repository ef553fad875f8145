#include "planner/search/local/supplier.h"

#include <algorithm>
#include <cmath>

namespace surefoot::search {
namespace {

constexpr int kMostStepsBack = 40;

}  // namespace

std::optional<Insertion> Supplier::Supply(const Draft& draft, const Flaw& flaw,
                                          FlatOperatorId needy) {
  const Condition& condition = *flaw.condition;
  if (task_.quantities.IsDisjunction(condition.quantity)) return std::nullopt;
  cheapest_.reset();
  least_price_ = HUGE_VAL;
  const double gap = condition.GapFrom(flaw.value);
  means_.ForEachAim(condition, flaw.value, draft.StateAfter(flaw.step), [&](Aim aim, double slope) {
    for (const Means& means : means_.MeansTo(aim)) {
      if (means.gain == 0 || means.op == needy) continue;
      const double repetitions = slope > 0 ? std::max(1.0, gap / (slope * means.gain)) : 1;
      Consider(means, repetitions, draft, flaw.step);
    }
  });
  return cheapest_;
}

void Supplier::Consider(const Means& means, double repetitions, const Draft& draft,
                        int last_point) {
  const FlatOperator& op = task_.operators[means.op];
  const double price_of_use =
      repetitions * prices_.OfUsing(means.op, means.variable) * (1 + random_.Fraction());
  work_ += 5;
  if (price_of_use >= least_price_) return;
  for (int point = last_point; point >= 0 && point > last_point - kMostStepsBack; --point) {
    const double* state = draft.StateAfter(point);
    const bool would_be_overwritten =
        point < last_point && task_.IsDiscrete(means.variable) &&
        state[means.variable] != draft.StateAfter(point + 1)[means.variable];
    if (would_be_overwritten) return;
    const double detour = draft.DetourFor(op, point);
    double price = price_of_use + detour + prices_.typical_cost() * random_.Fraction() / 2;
    work_ += detour > 0 ? 7 : 3;
    if (!(price < least_price_)) continue;
    price += prices_.Estimate(op.conditions, state);
    if (means.computed != nullptr) price += prices_.Estimate(means.computed->conditions, state);
    work_ += op.work;
    if (!(price < least_price_)) continue;
    least_price_ = price;
    cheapest_ = {means.op, point};
  }
}

}  // namespace surefoot::search
