#include "planner/planning/rank_goals.h"

#include <algorithm>
#include <tuple>

#include "planner/semantics/evaluator.h"

namespace surefoot::search {

std::vector<GoalVerdict> RankGoals(const std::vector<Goal>& goals, const State& state) {
  std::vector<GoalVerdict> ranked(goals.size());
  for (int goal = 0; goal < std::ssize(goals); ++goal) {
    const Scalar now = Evaluator(state, {}).Evaluate(goals[goal].condition);
    ranked[goal].goal = goal;
    ranked[goal].holds_now = now.is_true();
    if (!now.is_true())
      ranked[goal].verdict = now.known() ? Verdict::kLimitReached : Verdict::kUnknown;
  }
  if (ranked.size() > 1) {
    std::ranges::sort(ranked, {}, [&](const GoalVerdict& one) {
      return std::tuple(goals[one.goal].priority, !one.holds_now, one.goal);
    });
  }
  return ranked;
}

}  // namespace surefoot::search
