#include "planner/search/algorithms/solve.h"

#include <optional>
#include <utility>

#include "planner/search/algorithms/astar.h"
#include "planner/search/algorithms/backward_chaining.h"
#include "planner/search/algorithms/greedy.h"
#include "planner/search/algorithms/shorten.h"
#include "planner/search/heuristics/bounds.h"

namespace surefoot::search {
namespace {

// A task with no more operators than this first gets a blind search of this much effort.
constexpr int kBlindOperators = 16;
constexpr int64_t kBlindEffort = 2'500;
// The effort of the first A*.
constexpr int64_t kShortEffort = 200'000;

bool SeeksLeastCost(Strategy strategy) {
  return strategy == Strategy::kAuto || strategy == Strategy::kOptimal;
}

template <typename Search>
Result Within(int64_t effort, Budget& budget, Search search) {
  const Budget::Share share(budget, effort);
  return search();
}

LmCut MakeLmCut(const Task& task, const std::optional<Bounds>& bounds) {
  return {task, bounds ? LeastCosts(task, *bounds) : task.costs};
}

Result Escalate(const Task& task, const Word* start, Strategy strategy, Budget& budget) {
  const auto blind = [&] { return AStar(task, start, nullptr, budget); };
  const auto greedy = [&] { return Greedy(task, start, budget); };
  Result result;
  const auto decided = [&](int64_t effort, auto search) {
    result = Within(effort, budget, search);
    return result.outcome != Outcome::kStopped || budget.interrupted() || budget.left() == 0;
  };
  if (SeeksLeastCost(strategy) && task.operator_count() <= kBlindOperators &&
      decided(kBlindEffort, blind)) {
    return result;
  }
  // Without registers the heuristics see all that the bounds would.
  std::optional<Bounds> bounds;
  if (task.has_registers() || strategy == Strategy::kBackwardChaining) {
    bounds = FindBounds(task, start, budget);
    if (!bounds) return result;
    if (!bounds->may_hold[task.goal()]) return {.outcome = Outcome::kImpossible};
  }
  if (strategy == Strategy::kBackwardChaining) return ChainBackward(task, start, budget);
  if (strategy == Strategy::kFast) return greedy();

  LmCut heuristic = MakeLmCut(task, bounds);
  const auto informed = [&] { return AStar(task, start, &heuristic, budget); };
  // A* has the better chance of a proof, since it prunes; greedy search has that of a plan.
  const int64_t effort = budget.left();
  if (!decided(std::min(kShortEffort, effort / 4), informed) && !decided(effort / 16, greedy) &&
      !decided(effort / 3, informed)) {
    decided(effort, greedy);
  }
  return result;
}

}  // namespace

Result FindPlan(const Task& task, const Word* start, Strategy strategy, Budget& budget) {
  if (task.IsGoal(start)) return {.outcome = Outcome::kSolved, .optimal = true};
  Result result = Escalate(task, start, strategy, budget);
  if (result.solved()) Shorten(task, start, budget, result);
  return result;
}

void Optimize(const Task& task, const Word* start, Budget& budget, Result& result) {
  if (result.optimal || budget.interrupted()) return;
  std::optional<Bounds> bounds;
  if (task.has_registers()) {
    bounds = FindBounds(task, start, budget);
    if (!bounds) return;
  }
  LmCut heuristic = MakeLmCut(task, bounds);
  Result cheaper = AStar(task, start, &heuristic, budget, result.cost);
  if (cheaper.outcome == Outcome::kImpossible) result.optimal = true;
  if (!cheaper.solved()) return;
  result = std::move(cheaper);
  Shorten(task, start, budget, result);
}

}  // namespace surefoot::search
