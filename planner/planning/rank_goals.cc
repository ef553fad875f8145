#include "planner/planning/rank_goals.h"

#include <algorithm>
#include <tuple>

#include "planner/semantics/goals.h"

namespace surefoot::search {

std::vector<GoalVerdict> RankGoals(const PlanQuery& query, const State& state) {
  const std::vector<Goal>& goals = GoalsOf(query, state.world());
  const Evaluator now(state, {});
  std::vector<GoalVerdict> ranked(goals.size());
  for (int index = 0; index < std::ssize(goals); ++index) {
    const Goal& goal = goals[index];
    GoalVerdict& one = ranked[index];
    one.goal = index;
    one.utility = UtilityOf(goal, now);
    const Scalar active = ActivityOf(goal, now, query.IsCommittedTo(goal));
    const Scalar truth = active.is_true() ? now.Evaluate(goal.condition) : Scalar();
    one.holds_now = truth.is_true();
    one.when_is_unknown = !active.known();
    if (active.is_false()) {
      one.verdict = Verdict::kInactive;
    } else if (!one.holds_now) {
      one.verdict = truth.known() ? Verdict::kLimitReached : Verdict::kUnknown;
    }
  }
  if (ranked.size() > 1) {
    std::ranges::sort(ranked, {}, [&](const GoalVerdict& one) {
      const bool holds = one.holds_now || one.verdict == Verdict::kInactive;
      const Goal& goal = goals[one.goal];
      const bool is_troubled = std::ranges::any_of(goal.objects, [&](ObjectId object) {
        return std::ranges::binary_search(query.troubled, object);
      });
      return std::tuple(goal.priority, -one.utility, !holds, is_troubled, one.goal);
    });
  }
  return ranked;
}

}  // namespace surefoot::search
