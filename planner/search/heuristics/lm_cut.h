// The landmark-cut heuristic, which never overestimates (Helmert and Domshlak, 2009).
//
// A landmark is a set of operators of which every plan must use one. The heuristic finds one,
// charges it the cost of its cheapest member, takes that off each member's cost, and repeats
// until the relaxed goal is free. Three refinements:
//  - A state inherits those of its parent's landmarks that the step to it did not use, so it
//    mostly needs one or two new ones instead of dozens (Pommerening and Helmert, 2013).
//  - A cut is all that enters the zone from which the goal is free, which saves a pass over
//    the rules (Lauer and Fickert, 2020).
//  - A member that only pushes a number toward a bound counts as often as it would have to be
//    repeated (Kuroiwa and others, 2022).

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/base/budget.h"
#include "planner/compile/task/task.h"
#include "planner/search/heuristics/cost_queue.h"
#include "planner/search/heuristics/landmark_store.h"

namespace surefoot::search {

class LmCut {
 public:
  // Names the landmarks that were found for one state.
  using Record = LandmarkStore::Record;

  // `least_costs` has, for each operator, a cost that it never goes below.
  LmCut(const Task& task, std::span<const double> least_costs, Budget& budget);

  // Makes `state` the current state. `parent` is the record of the state from which `step` led
  // to it, or kNone. Returns false if no plan can exist. If the budget ends, the estimate is
  // merely lower than it could be.
  bool Evaluate(const Word* state, Record parent, OperatorId step);
  // Makes a state that was evaluated earlier the current one.
  void Recall(Record record) { Inherit(record, kNone); }
  // Keeps the landmarks of the state just evaluated.
  Record Remember() { return store_.Remember(parent_, step_, fresh_); }
  // Invalidates every record.
  void Forget() { store_.Clear(); }

  // The estimate for the current state,
  double estimate() const { return ToCost(total_); }
  // and one that comes free for its successor by `op`.
  double EstimateAfter(OperatorId op) const {
    return ToCost(total_ - (full_costs_[op] - costs_[op]));
  }

  size_t bytes() const { return store_.bytes(); }

 private:
  struct RuleProgress {
    int missing;     // Preconditions not yet reached.
    Fact supporter;  // The dearest one, once all are.
  };

  void ScaleCosts(std::span<const double> least_costs);
  double ToCost(int64_t scaled) const;
  void Inherit(Record record, OperatorId step);
  void ChargeOnlyWays(const Word* state);
  void Explore();
  void Offer(Fact fact, int cost);
  void Fire(RuleId rule, int supporter_cost);
  void FindCut();
  double Repetitions(Fact fact, double amount) const;
  void ChargeCut();
  void ExploreAfterCut();
  void Resupport(RuleId rule);

  const Task& task_;
  Budget& budget_;
  // Costs are scaled to ints. One more entry, always 0, serves the rules of no operator.
  double scale_ = 1;
  int granule_ = 1;  // Every operator's scaled cost is a multiple of this.
  std::vector<int> full_costs_;
  std::vector<RuleProgress> unexplored_;
  Lists<RuleId> rules_of_;           // By operator. Empty if none has more than one.
  std::vector<bool> evenly_pushed_;  // By fact: all pushes toward it have one amount.

  // The current state.
  std::vector<int> costs_;  // What the landmarks have left of each operator's cost.
  Record parent_ = kNone;
  OperatorId step_ = kNone;
  std::vector<LandmarkStore::Landmark> fresh_;  // The landmarks that it did not inherit.
  int64_t total_ = 0;
  Observation seen_;
  std::vector<int> fact_costs_;
  std::vector<RuleProgress> progress_;
  CostQueue queue_;

  // The current cut.
  std::vector<Fact> zone_;
  std::vector<uint8_t> in_zone_;
  std::vector<OperatorId> cut_;
  std::vector<int> charges_;
  std::vector<double> repetitions_;  // By operator. 0 outside the cut.

  LandmarkStore store_;
  int64_t work_ = 0;
};

}  // namespace surefoot::search
