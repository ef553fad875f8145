// Lets local search pass through plans that overdraw an amount, or that miss part of the goal.
//
// Where a budget is tight, the only valid plans are cheap ones, and no first try is cheap. So a
// failing condition may be let through as a *flaw*, at a price that rises while the flaw persists.

#pragma once

#include <span>
#include <vector>

#include "planner/search/local/prices.h"

namespace surefoot::search {

struct Flaw {
  const Condition* condition = nullptr;
  double value = 0;  // That of its quantity.
  int step = 0;      // How many steps come before it.
  bool of_goal = false;
};

class Penalties {
 public:
  // The arguments must outlive this.
  Penalties(const FlatTask& task, const MeansTable& means, const Prices& prices);

  // Back to the first prices, with nothing tolerated.
  void Reset();
  // Whether a precondition on the quantity may fail.
  bool Tolerates(Quantity quantity) const { return overdrafts_[quantity].rate > 0; }
  void Tolerate(Quantity quantity);

  // Requires a flaw of the goal, or one that is tolerated.
  double Of(const Flaw& flaw) const;
  // Makes flaws like these dearer.
  void Raise(std::span<const Flaw> flaws);

 private:
  struct Tariff {
    double rate = 0;  // For falling short by one step.
    double step = 1;
  };

  Tariff TariffAt(double typical_costs, Quantity quantity) const;

  const FlatTask& task_;
  const MeansTable& means_;
  const Prices& prices_;
  std::vector<Tariff> overdrafts_;  // By quantity.
  std::vector<Tariff> shortfalls_;  // By condition of the goal.
};

}  // namespace surefoot::search
