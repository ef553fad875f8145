// The relaxed-plan heuristic (Hoffmann and Nebel, 2001): the length of a plan that would work if
// nothing were ever undone. A step that pushes a number counts as often as it must be repeated.
// Where the amount of a push is not constant, see repetition_estimator.h.
// It can overestimate, so it guides only searches that prove nothing about cost.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "planner/compile/task/task.h"
#include "planner/search/heuristics/cost_queue.h"
#include "planner/search/heuristics/repetition_estimator.h"

namespace surefoot::search {

class RelaxedPlan {
 public:
  struct Step {
    RuleId rule;
    Fact purpose;
    int repetitions;
    int depth;  // A guess at how many steps must come first.
  };

  explicit RelaxedPlan(const Task& task);

  // kUnreached if no plan can exist.
  int Evaluate(const Word* state);
  // Of that evaluation.
  int64_t TakeWork() {
    return task_.relaxation_size + estimator_.TakeWork() + std::exchange(work_, 0);
  }

  // Of the state last evaluated: its relaxed plan, in no order; the facts that hold in it;
  const std::vector<Step>& plan() const { return plan_; }
  const std::vector<Fact>& holding() const { return seen_.holding; }
  // and the plan's operators that apply.
  const std::vector<OperatorId>& helpful() const { return helpful_; }

  // Explores all that can be reached from the state, so that the next two answer for anything.
  void ExploreAll(const Word* state) { Explore(state, kNone); }
  // A guess at the steps that it takes to reach a fact, or kUnreached.
  int DistanceTo(Fact fact) const { return fact_costs_[fact]; }
  // The same for all of a rule's preconditions.
  int DistanceToRule(RuleId rule) const {
    return progress_[rule].missing > 0 ? kUnreached : progress_[rule].cost;
  }

  // Takes out of plan() and helpful() the first steps whose purpose a later step serves anyway,
  // such as putting a load down to free a hand that delivering it will free. Returns whether there
  // were any.
  bool DropNeedlessSteps();

 private:
  struct RuleProgress {
    int missing;  // Preconditions not yet reached.
    int cost;     // Its own, and that of those which are.
  };
  struct Support {
    RuleId rule;
    int repetitions : 31 = 1;
    bool stalled : 1 = false;
  };

  bool Needs(RuleId rule, RuleId earlier);
  bool IsNeedless(const Step& step);
  void Explore(const Word* state, Fact until);
  void Offer(Fact fact, int cost, Support support);
  void OfferRepeated(Fact fact, RuleId rule, RepetitionEstimator::Guess guess);
  void Fire(RuleId rule);
  int Extract();

  const Task& task_;
  std::vector<RuleProgress> unexplored_;
  RepetitionEstimator estimator_;
  Marks visited_;  // By fact.
  std::vector<RuleId> unvisited_;
  int64_t work_ = 0;
  Observation seen_;
  std::vector<RuleProgress> progress_;
  std::vector<int> fact_costs_;
  std::vector<Support> supports_;  // By fact.
  CostQueue queue_;

  std::vector<Fact> needed_;
  std::vector<uint8_t> is_needed_;
  std::vector<int> uses_;  // By operator.
  std::vector<Step> plan_;
  std::vector<OperatorId> helpful_;
};

}  // namespace surefoot::search
