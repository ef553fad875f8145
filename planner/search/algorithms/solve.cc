#include "planner/search/algorithms/solve.h"

#include <optional>
#include <utility>

#include "planner/search/algorithms/astar.h"
#include "planner/search/algorithms/backward_chaining.h"
#include "planner/search/algorithms/combine_steps.h"
#include "planner/search/algorithms/greedy.h"
#include "planner/search/algorithms/shorten.h"
#include "planner/search/algorithms/word_search.h"
#include "planner/search/heuristics/overdraft.h"

namespace surefoot::search {
namespace {

// A task with no more operators than this first gets a blind search of this much effort.
constexpr int kBlindOperators = 16;
constexpr int64_t kBlindEffort = 2'500;
// The effort of a search that is worth a try before more is set up.
constexpr int64_t kShortEffort = 100'000;
// The most that goes into a search that is only a detour for the strategy.
constexpr int64_t kDetourEffort = 30'000'000;

bool SeeksLeastCost(Strategy strategy) {
  return strategy == Strategy::kAuto || strategy == Strategy::kOptimal;
}

// Runs searches of one task in turn, each within its own effort, until one decides it.
class Escalation {
 public:
  Escalation(const Task& task, const Word* start, Budget& budget, Result& result)
      : task_(task), start_(start), budget_(budget), result_(result) {}

  void Run(Strategy strategy) {
    const int64_t effort = budget_.left();
    const int64_t short_effort = std::min(kShortEffort, effort / 4);
    if (strategy == Strategy::kBackwardChaining) {
      if (!Disprove()) result_ = ChainBackward(task_, start_, budget_);
    } else if (strategy == Strategy::kFast) {
      if (!Greedily(short_effort) && !Disprove()) Greedily(effort);
    } else if (task_.operator_count() > kBlindOperators || task_.as_words || !Blindly()) {
      // A* has the better chance of a proof, since it prunes; greedy search has that of a plan.
      if (Disprove() || Informed(short_effort)) return;
      if (Greedily(std::min(effort / 12, kDetourEffort))) return;
      const int64_t for_proof =
          strategy == Strategy::kOptimal ? effort / 4 * 3 : std::min(effort / 4, kDetourEffort);
      if (!Informed(for_proof)) Greedily(effort);
    }
  }

 private:
  // Each returns whether there is no more to be done.
  bool Ended() const {
    return result_.outcome != Outcome::kStopped || budget_.interrupted() || budget_.left() == 0;
  }

  bool Blindly() {
    return Within(kBlindEffort, [&] { return AStar(task_, start_, {}, budget_); });
  }
  bool Greedily(int64_t effort) {
    return Within(effort, [&] { return Greedy(task_, start_, budget_); });
  }
  bool Informed(int64_t effort) {
    if (!heuristic_) heuristic_.emplace(task_, LeastCosts(task_, *bounds_), budget_);
    return Within(effort, [&] { return AStar(task_, start_, {&*heuristic_}, budget_); });
  }
  bool Disprove() {
    bounds_ = FindBounds(task_, start_, budget_);
    return !bounds_ || Within(std::min(budget_.left() / 8, 10 * kShortEffort), [&] {
      const bool impossible =
          !bounds_->may_hold[task_.goal()] || IsOverdrawn(task_, start_, *bounds_, budget_);
      return Result{impossible ? Outcome::kImpossible : Outcome::kStopped};
    });
  }

  template <typename Search>
  bool Within(int64_t effort, Search search) {
    {
      const Budget::Share share(budget_, effort);
      result_ = search();
    }
    return Ended();
  }

  const Task& task_;
  const Word* start_;
  Budget& budget_;
  Result& result_;
  std::optional<Bounds> bounds_;
  std::optional<LmCut> heuristic_;
};

}  // namespace

Result FindPlan(const Task& task, const Word* start, Strategy strategy, Budget& budget) {
  Result result;
  if (task.IsGoal(start)) {
    result.outcome = Outcome::kSolved;
    result.optimal = true;
    return result;
  }
  if (task.as_words && SeeksLeastCost(strategy))
    SearchWords(*task.as_words, *start, budget, result);
  if (result.outcome == Outcome::kStopped) Escalation(task, start, budget, result).Run(strategy);
  if (!result.solved()) return result;
  if (!result.optimal) CombineSteps(task, start, budget, result.steps);
  Shorten(task, start, budget, result);
  return result;
}

void Optimize(const Task& task, const Word* start, Budget& budget, Result& result) {
  if (result.optimal || budget.interrupted()) return;
  const std::optional<Bounds> bounds = FindBounds(task, start, budget);
  if (!bounds) return;
  LmCut heuristic(task, LeastCosts(task, *bounds), budget);
  // If the proof is out of reach, what is left goes on plans that are merely better.
  for (const auto& [weight, quarters] : {std::pair(1.0, 3), {2.0, 2}, {1.2, 4}}) {
    const Budget::Share share(budget, budget.left() / 4 * quarters);
    Result cheaper = AStar(task, start, {&heuristic, result.cost, weight}, budget);
    if (cheaper.outcome == Outcome::kImpossible) result.optimal = true;
    if (cheaper.solved()) {
      result = std::move(cheaper);
      Shorten(task, start, budget, result);
    }
    if (result.optimal || budget.interrupted()) return;
  }
}

}  // namespace surefoot::search
