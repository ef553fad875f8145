#include "planner/runs/itinerary.h"

#include <algorithm>
#include <utility>

#include "planner/analysis/detail_allowance.h"
#include "planner/analysis/explained_plan.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/planning/rank_goals.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

constexpr size_t kMaxOptionsBytes = 1 << 20;
// However little memory a search may take, given steps may fill a whole state.
constexpr size_t kLeastStateGrowth = size_t{128} << 20;

// `at_start` is as RankGoals gives it, and `holds_now` has become whether it held throughout.
void WriteSimulatedVerdict(const Goal& goal, const GoalVerdict& at_start, bool at_end,
                           v1::GoalVerdict& out) {
  out.set_name(goal.name);
  out.set_priority(
      static_cast<v1::Priority>(v1::PRIORITY_CRITICAL + static_cast<int>(goal.priority)));
  out.set_utility(at_start.utility);
  if (at_start.verdict == Verdict::kInactive) {
    out.set_verdict(v1::VERDICT_INACTIVE);
    out.set_explanation("Its `when` is false.");
  } else if (at_start.holds_now) {
    out.set_verdict(v1::VERDICT_ALREADY_HOLDS);
    out.set_explanation("It holds throughout the given steps.");
  } else if (at_end) {
    out.set_verdict(v1::VERDICT_PLANNED);
    out.set_explanation("The given steps reach it.");
  } else {
    out.set_explanation("The given steps do not reach it.");
  }
}

// Follows the steps' postconditions, whatever their guards would say, to see which goals they
// set out for.
absl::StatusOr<Itinerary> Simulate(const std::vector<Call>& steps, const PlanQuery& query,
                                   State state, const SearchLimits& limits) {
  const std::vector<Goal>& goals = GoalsOf(query, state.world());
  std::vector<GoalVerdict> ranked = search::RankGoals(query, state);
  Itinerary itinerary{.steps = steps, .given = true};
  DetailAllowance predictions = DetailAllowance::ForPredictions();
  // Half, because a table that grows is held twice for a moment.
  const size_t most_bytes = state.bytes() + std::max(limits.memory_bytes / 2, kLeastStateGrowth);
  for (const Call& call : steps) {
    if (limits.interrupt && limits.interrupt(0) != Limit::kNone) {
      return Error(v1::ERROR_REASON_LIMIT_EXCEEDED, "the given steps took too long to simulate");
    }
    const Changes predicted = Predict(call, state);
    v1::Step& step = *itinerary.plan.add_steps();
    WriteCall(call, state.world(), step);
    predictions.WritePrediction(predicted, state.world(), step);
    step.set_cost(CostOf(call, state).value_or(0));
    itinerary.plan.set_cost(itinerary.plan.cost() + step.cost());
    const Changes forgotten = Forgotten(call, state);
    state.Apply(predicted);
    state.Apply(forgotten);
    if (state.bytes() > most_bytes) {
      return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                   "the given steps would assign more entries than a state can hold");
    }
    for (GoalVerdict& one : ranked) one.holds_now = one.holds_now && Holds(goals[one.goal], state);
  }
  for (const GoalVerdict& one : ranked) {
    const Goal& goal = goals[one.goal];
    const Evaluator end(state, {});
    const bool was_active = one.verdict != Verdict::kUnknown || query.IsCommittedTo(goal);
    itinerary.ranked_goals.push_back(one.goal);
    WriteSimulatedVerdict(goal, one, TruthOf(goal, end, was_active).is_true(),
                          *itinerary.plan.add_goals());
  }
  return itinerary;
}

absl::StatusOr<Itinerary> Search(const Planner& planner, const State& state, const PlanQuery& query,
                                 const SearchLimits& limits) {
  SUREFOOT_ASSIGN_OR_RETURN(
      ExplainedPlan explained,
      WithReason(v1::ERROR_REASON_INTERNAL, PlanAndExplain(planner, state, query, limits)));
  Itinerary itinerary{.plan = std::move(explained.message),
                      .assumed = std::move(explained.plan.assumed)};
  const bool assumes = std::ranges::any_of(
      explained.plan.steps, [](const PlannedStep& step) { return !step.assumed.empty(); });
  for (PlannedStep& step : explained.plan.steps) {
    itinerary.steps.push_back(std::move(step.call));
    if (step.upkeep_for >= 0) itinerary.upkeep_goals.push_back(step.upkeep_for);
    if (assumes) itinerary.assumed_by_step.push_back(std::move(step.assumed));
  }
  for (const GoalVerdict& verdict : explained.plan.goals) {
    itinerary.ranked_goals.push_back(verdict.goal);
  }
  return itinerary;
}

}  // namespace

absl::StatusOr<PlanOrder> ReadPlanOrder(const v1::PlanOptions& options, const World& world,
                                        std::shared_ptr<const std::vector<Goal>> goals) {
  if (options.ByteSizeLong() > kMaxOptionsBytes) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED, "a request's goals may have 1 MiB");
  }
  const v1::ErrorReason reason =
      options.goals().empty() ? v1::ERROR_REASON_INVALID_REQUEST : v1::ERROR_REASON_INVALID_ROLE;
  PlanOrder order;
  SUREFOOT_ASSIGN_OR_RETURN(order.query, WithReason(reason, ReadPlanOptions(options, world)));
  if (!order.query.goals) order.query.goals = std::move(goals);
  if (options.has_time_limit()) {
    order.time_limit = ReadDuration(options.time_limit());
    if (*order.time_limit <= absl::ZeroDuration()) {
      return Error(v1::ERROR_REASON_INVALID_REQUEST, "options.time_limit must be positive");
    }
  }
  return order;
}

absl::StatusOr<Itinerary> MakeItinerary(const Planner& planner, const State& state,
                                        const PlanOrder& order, const SearchLimits& limits) {
  State origin = state;
  origin.Apply(order.query.pending);
  absl::StatusOr<Itinerary> itinerary =
      order.steps
          ? Simulate(*order.steps, WithGroundGoals(order.query, state.world()), origin, limits)
          : Search(planner, state, order.query, limits);
  if (itinerary.ok()) itinerary->origin = std::move(origin);
  return itinerary;
}

}  // namespace surefoot
