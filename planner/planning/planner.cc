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

// That of Strategy::kAuto. Both the states that a search needs and the work for each grow with the
// calls.
int64_t UsualEffort(int64_t calls) {
  return std::min(kModestEffort + calls * (200'000 + 4'000 * calls), 100 * kModestEffort);
}

int64_t EffortFor(const PlanQuery& query, int64_t calls) {
  if (query.effort > 0) return query.effort;
  if (query.strategy == Strategy::kOptimal || query.strategy == Strategy::kFast) {
    return std::min(10 * kModestEffort * (calls + 1), 2'000 * kModestEffort);
  }
  return UsualEffort(calls);
}

search::Ambition AmbitionOf(const PlanQuery& query) {
  switch (query.strategy) {
    case Strategy::kAuto:
      // Whoever names an effort wants it spent.
      return query.effort > 0 ? search::Ambition::kLeastCost : search::Ambition::kWhileItPays;
    case Strategy::kOptimal:
      return search::Ambition::kLeastCost;
    case Strategy::kFast:
      return search::Ambition::kTidy;
    case Strategy::kBackwardChaining:
      break;
  }
  return search::Ambition::kNone;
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
  const int64_t calls = std::ssize(request.model().calls);
  const Budget::Share effort(budget, EffortFor(query, calls));
  search::CallSequence steps =
      search::KeepGoals(request, UsualEffort(calls), AmbitionOf(query), budget, plan);
  absl::Status status = search::FinishPlan(request, std::move(steps), budget, plan);
  if (!status.ok()) return status;
  plan.expanded = budget.expanded();
  plan.effort = budget.spent();
  return plan;
}

}  // namespace surefoot
