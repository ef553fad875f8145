#include "planner/planning/planner.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "planner/base/error.h"
#include "planner/planning/outside_help.h"
#include "planner/planning/plain_plan.h"
#include "planner/planning/rank_goals.h"
#include "planner/planning/reformulation.h"
#include "planner/semantics/derivations.h"

namespace surefoot {
namespace {

using search::Reformulation;
using search::StandIn;

// For finding what a plan's open goals wait for. It is not counted in the plan's effort.
constexpr int64_t kEffortForWaits = 5'000'000;
constexpr int64_t kEffortForWaitsPerObject = 200'000;

bool NeedsReformulating(const PlanQuery& query) {
  return !query.undone.empty() || !query.pending.empty() || !query.awaited.empty() ||
         !query.cooldowns.empty();
}

}  // namespace

// Makes and solves the reformulations of one request.
class Planner::Reformulator {
 public:
  Reformulator(const Planner& planner, const State& measured, PlanQuery query, Budget& budget)
      : planner_(planner),
        measured_(measured),
        query_(std::move(query)),
        budget_(budget),
        start_(measured) {
    std::ranges::sort(query_.pending, {}, &Change::slot);
    // What a pending step is about to undo is as much the instance's own doing.
    for (const Goal& goal : GoalsOf(query_, measured.world())) {
      if (query_.pending.empty()) break;
      std::ranges::move(PartsUndoneBy(goal, measured, query_.pending),
                        std::back_inserter(query_.undone));
    }
    start_.Apply(query_.pending);
    std::erase_if(query_.awaited, [&](Slot slot) { return start_.Get(slot).known(); });
    SortUnique(query_.awaited);
  }

  absl::StatusOr<Plan> MakePlan(PlanBasis& basis) {
    // A first plan only chooses the awaited values. With those in the state, the second has none
    // but the agent's own steps.
    std::vector<Change> assumed;
    if (!query_.awaited.empty()) {
      SUREFOOT_ASSIGN_OR_RETURN(const auto first, Solve({.awaited = query_.awaited}));
      assumed = first->Restore(measured_).assumed;
      for (const auto& [slot, value] : assumed) start_.Set(slot, value);
    }
    SUREFOOT_ASSIGN_OR_RETURN(basis.reformulation, Solve({}));
    if (auto more = basis.reformulation->GuessedUnknowns(budget_); !more.empty()) {
      SUREFOOT_ASSIGN_OR_RETURN(basis.reformulation, Solve({}, std::move(more)));
    }
    basis.reformulation->DoubtProofs(budget_);
    basis.compiled = basis.reformulation->compiled();
    Plan plan = basis.reformulation->Restore(measured_);
    plan.optimal = plan.optimal && assumed.empty();
    plan.assumed = std::move(assumed);
    return plan;
  }

  absl::StatusOr<std::shared_ptr<Reformulation>> Solve(search::Determinization wanted,
                                                       std::vector<StandIn> stand_ins = {}) {
    wanted.goals = query_.goals;
    for (const auto& [call, seconds] : query_.cooldowns)
      wanted.surcharges.push_back({call, seconds});
    std::shared_ptr<const search::PlainRole> role;
    if (planner_.observes_ || wanted.externals || !wanted.awaited.empty() ||
        !wanted.surcharges.empty()) {
      auto found = planner_.plain_roles_->Get(measured_.world(), wanted);
      if (!found.ok()) return absl::ResourceExhaustedError(found.status().message());
      role = *std::move(found);
    }
    std::ranges::move(search::UndoneParts(query_, start_), std::back_inserter(stand_ins));
    std::ranges::stable_sort(stand_ins, {}, &StandIn::goal);
    auto problem = std::make_shared<Reformulation>(planner_.compiler(), std::move(role), start_,
                                                   query_, stand_ins);
    SUREFOOT_TRY(problem->Solve(budget_));
    return problem;
  }

  const PlanQuery& query() const { return query_; }

 private:
  const Planner& planner_;
  const State& measured_;
  PlanQuery query_;
  Budget& budget_;
  State start_;
};

Planner::Planner(std::shared_ptr<const World> world)
    : plain_roles_(std::make_unique<search::PlainRoles>()),
      observes_(std::ranges::any_of(world->role().actions,
                                    [](const Action& one) { return !one.observes.empty(); })),
      has_externals_(std::ranges::any_of(world->role().vocabulary.variables, &Variable::external)) {
  compiler_ = std::make_unique<search::Compiler>(std::move(world));
}

Planner::~Planner() = default;

size_t Planner::bytes() const { return compiler_->bytes() + plain_roles_->bytes(); }

absl::StatusOr<Plan> Planner::MakePlan(const State& state, const PlanQuery& query,
                                       const SearchLimits& limits, PlanBasis& basis) const {
  if (!AreGround(GoalsOf(query, state.world()))) {
    return MakePlan(state, WithGroundGoals(query, state.world()), limits, basis);
  }
  const DerivationWatch watch;
  absl::StatusOr<Plan> plan = MakeUnwatchedPlan(state, query, limits, basis);
  if (watch.met_limit()) {
    plan = absl::ResourceExhaustedError("the task is too large to plan: " +
                                        DerivationWatch::Describe());
  }
  return plan;
}

absl::StatusOr<Plan> Planner::MakeUnwatchedPlan(const State& state, const PlanQuery& query,
                                                const SearchLimits& limits,
                                                PlanBasis& basis) const {
  Budget budget(limits);
  if (observes_ || NeedsReformulating(query)) {
    return Reformulator(*this, state, query, budget).MakePlan(basis);
  }
  Plan plan;
  plan.goals = search::RankGoals(query, state);
  SUREFOOT_TRY(search::PlanPlainly(*compiler_, state, query, budget, plan, basis.compiled));
  return plan;
}

void Planner::FindWaits(const State& state, const PlanQuery& query, const SearchLimits& limits,
                        Plan& plan) const {
  const auto may_wait = [](const GoalVerdict& one) {
    return IsMissed(one.verdict) && one.verdict != Verdict::kLimitReached;
  };
  if (!has_externals_ || std::ranges::none_of(plan.goals, may_wait)) return;
  PlanQuery quick = query;
  quick.strategy = Strategy::kFast;
  quick.effort = kEffortForWaits;
  for (const Goal& goal : GoalsOf(query, state.world())) {
    if (!goal.objects.empty()) quick.effort += kEffortForWaitsPerObject;
  }
  quick.cooldowns.clear();
  quick.max_goals = 0;
  Budget budget(limits);
  Reformulator reformulator(*this, state, std::move(quick), budget);
  const auto open =
      reformulator.Solve({.awaited = reformulator.query().awaited, .externals = true});
  if (!open.ok()) return;
  const search::OutsideHelp help(**open);
  for (GoalVerdict& one : plan.goals) {
    if (!may_wait(one) || budget.interrupted()) continue;
    one.waits_for = help.For(one.goal, budget);
    std::erase_if(one.waits_for,
                  [&](Slot slot) { return !state.world().VariableOf(slot).external; });
  }
}

}  // namespace surefoot
