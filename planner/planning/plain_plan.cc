#include "planner/planning/plain_plan.h"

#include <algorithm>
#include <utility>

#include "planner/base/error.h"
#include "planner/compile/task/relevance.h"
#include "planner/planning/critical_first.h"
#include "planner/planning/finish_plan.h"
#include "planner/planning/own_calls.h"

namespace surefoot::search {
namespace {

// A unit of effort takes a few nanoseconds.
constexpr int64_t kModestEffort = 30'000'000;

// That of Strategy::kAuto. Both the states that a search needs and the work for each grow with the
// calls, and the work also with the axioms.
int64_t UsualEffort(const Model& model) {
  const int64_t calls = std::ssize(model.calls);
  const int64_t per_call = 200'000 + 4'000 * (calls + std::ssize(model.definitions));
  return std::min(kModestEffort + calls * per_call, 100 * kModestEffort);
}

int64_t EffortFor(const PlanQuery& query, const Model& model) {
  if (query.effort > 0) return query.effort;
  if (query.strategy == Strategy::kOptimal || query.strategy == Strategy::kFast) {
    return std::min(10 * kModestEffort * (std::ssize(model.calls) + 1), 2'000 * kModestEffort);
  }
  return UsualEffort(model);
}

Ambition AmbitionOf(const PlanQuery& query) {
  switch (query.strategy) {
    case Strategy::kAuto:
      // Whoever names an effort wants it spent.
      return query.effort > 0 ? Ambition::kLeastCost : Ambition::kWhileItPays;
    case Strategy::kOptimal:
      return Ambition::kLeastCost;
    case Strategy::kFast:
      return Ambition::kTidy;
    case Strategy::kBackwardChaining:
      break;
  }
  return Ambition::kNone;
}

// A call that was given up for one parcel is no lack to the others, though they share a courier.
bool LacksCalls(const Request& request, int goal, Budget& budget) {
  std::vector<CallId> suspects;
  for (const CallId call : request.excluded) {
    const Concern concern = ConcernOf(request.compiled.goals()[goal],
                                      request.model().calls[call].arguments, request.state.world());
    if (concern != Concern::kAnothers) suspects.push_back(call);
  }
  if (suspects.empty()) return false;
  const auto is_suspect = [&](CallId call) { return std::ranges::binary_search(suspects, call); };
  return std::ranges::any_of(FindRelevance(request.model(), {&goal, 1}, {}, budget).calls,
                             is_suspect);
}

void NoteLackingCalls(const Request& request, Budget& budget, Plan& plan) {
  for (GoalVerdict& one : plan.goals) {
    if (IsMissed(one.verdict) && !budget.interrupted()) {
      one.lacks_calls = LacksCalls(request, one.goal, budget);
    }
  }
}

}  // namespace

absl::Status PlanPlainly(const Compiler& compiler, const State& state, const PlanQuery& query,
                         Budget& budget, Plan& plan, std::shared_ptr<const CompiledRole>& used) {
  const auto is_undecided = [](const GoalVerdict& one) {
    return one.verdict == Verdict::kLimitReached;
  };
  Valuation values;
  auto compiled = compiler.Compile(state, query.goals, Detail::kFolded, budget, values);
  if (!compiled.ok()) {
    if (!budget.interrupted()) return compiled.status();
    for (GoalVerdict& one : plan.goals) {
      if (is_undecided(one)) one.limit = budget.limit();
    }
    plan.optimal = std::ranges::none_of(plan.goals, is_undecided);
    return absl::OkStatus();
  }

  used = *std::move(compiled);
  const Request request(*used, state, values, query);
  const Budget::Share effort(budget, EffortFor(query, request.model()));
  TwoParts parts =
      PlanCriticalFirst(request, UsualEffort(request.model()), AmbitionOf(query), budget, plan);
  SUREFOOT_TRY(FinishPlan(request, std::move(parts), budget, plan));
  if (!request.excluded.empty()) NoteLackingCalls(request, budget, plan);
  if (std::ranges::any_of(plan.goals, is_undecided)) plan.optimal = false;
  plan.expanded = budget.expanded();
  plan.effort = budget.spent();
  return absl::OkStatus();
}

}  // namespace surefoot::search
