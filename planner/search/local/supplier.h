#pragma once

#include <cstdint>
#include <optional>

#include "planner/base/random.h"
#include "planner/search/local/draft.h"

namespace surefoot::search {

// A step to add to a draft, and how many steps are to come before it.
struct Insertion {
  FlatOperatorId op;
  int point = 0;
};

// Finds where in a draft it is cheapest to get what is missing at its end: one more ore is best
// mined while the miner is in the cave anyway.
class Supplier {
 public:
  // The arguments must outlive this.
  Supplier(const FlatTask& task, const MeansTable& means, Prices& prices, Random& random)
      : task_(task), means_(means), prices_(prices), random_(random) {}

  // `flaw` is that of a step or a conclusion that the draft was just forced to take, and `needy`
  // is that step, if any. The choice is partly random.
  std::optional<Insertion> Supply(const Draft& draft, const Flaw& flaw, FlatOperatorId needy);
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  void Consider(const Means& means, double repetitions, const Draft& draft, int last_point);

  const FlatTask& task_;
  const MeansTable& means_;
  Prices& prices_;
  Random& random_;
  int64_t work_ = 0;

  // For the call at hand.
  std::optional<Insertion> cheapest_;
  double least_price_ = 0;
};

}  // namespace surefoot::search
