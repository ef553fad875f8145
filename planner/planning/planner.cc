#include "planner/planning/planner.h"

#include <algorithm>
#include <utility>

#include "planner/compile/compiler.h"
#include "planner/planning/finish_plan.h"
#include "planner/planning/keep_goals.h"
#include "planner/planning/rank_goals.h"

namespace surefoot {
namespace {

// A unit of effort takes a few nanoseconds.
constexpr int64_t kModestEffort = 30'000'000;

// A larger task needs more effort to get anywhere, so the default grows with it.
int64_t DefaultEffort(Strategy strategy, const search::Model& model) {
  const int64_t calls = std::ssize(model.calls);
  if (strategy == Strategy::kOptimal || strategy == Strategy::kFast) {
    return std::min(10 * kModestEffort * (calls + 1), 2'000 * kModestEffort);
  }
  // Both the states that a search needs and the work for each grow with the calls.
  return std::min(kModestEffort + calls * (200'000 + 4'000 * calls), 100 * kModestEffort);
}

// The most that may go into making a plan cheaper, once there is one.
int64_t OptimizingEffort(const PlanQuery& query) {
  if (query.strategy == Strategy::kOptimal) return INT64_MAX;
  if (query.strategy != Strategy::kAuto) return 0;
  return query.effort > 0 ? query.effort : kModestEffort;
}

}  // namespace

Planner::Planner(std::shared_ptr<const World> world)
    : compiler_(std::make_unique<search::Compiler>(std::move(world))) {}

Planner::~Planner() = default;

size_t Planner::bytes() const { return compiler_->bytes(); }

absl::StatusOr<Plan> Planner::MakePlan(const State& state, const PlanQuery& query,
                                       const SearchLimits& limits,
                                       std::shared_ptr<const search::CompiledRole>& used) const {
  Plan plan;
  plan.goals = search::RankGoals(query.goals ? *query.goals : state.world().role().goals, state);
  Budget budget(limits);
  search::Valuation values;
  auto compiled = compiler_->Compile(state, query.goals, search::Detail::kFolded, budget, values);
  if (!compiled.ok()) {
    if (!budget.interrupted()) return compiled.status();
    for (GoalVerdict& one : plan.goals) {
      if (one.verdict == Verdict::kLimitReached) one.limit = budget.limit();
    }
    plan.optimal = true;
    return plan;
  }

  used = *std::move(compiled);
  const search::Request request(*used, state, values, query);
  const Budget::Share effort(
      budget, query.effort > 0 ? query.effort : DefaultEffort(query.strategy, request.model()));
  absl::Status status = search::FinishPlan(
      request, search::KeepGoals(request, OptimizingEffort(query), budget, plan), budget, plan);
  if (!status.ok()) return status;
  plan.expanded = budget.expanded();
  plan.effort = budget.spent();
  return plan;
}

}  // namespace surefoot
