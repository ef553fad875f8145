#include "planner/analysis/explained_plan.h"

#include <algorithm>
#include <utility>

#include "planner/analysis/obstacle.h"
#include "planner/analysis/sentences.h"
#include "planner/analysis/services.h"
#include "planner/analysis/unknowns.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/messages.h"

namespace surefoot {
namespace {

// For all of a plan's obstacles and remedies together. It is not counted in the plan's effort.
constexpr int64_t kExplainingEffort = 10'000'000;

// The API's enums list the same things in the same order, after an unspecified one.
static_assert(static_cast<int>(Verdict::kLimitReached) + 1 == v1::VERDICT_LIMIT_REACHED);
static_assert(static_cast<int>(Priority::kLow) + 1 == v1::PRIORITY_LOW);
static_assert(static_cast<int>(Limit::kStrategy) == v1::LIMIT_STRATEGY);

class Explainer {
 public:
  Explainer(const State& state, const PlanQuery& query, ExplainedPlan& explained)
      : state_(state),
        world_(state.world()),
        query_(query),
        goals_(query.goals ? *query.goals : world_.role().goals),
        plan_(explained.plan),
        out_(explained.message),
        last_serving_(goals_.size()) {}

  void WriteSteps(const search::CompiledRole& compiled) {
    const std::vector<search::Service> services = search::FindServices(compiled, plan_);
    const search::CompiledRole::Scratch state(compiled, state_);
    for (int position = 0; position < std::ssize(services); ++position) {
      const PlannedStep& step = plan_.steps[position];
      v1::Step& out = *out_.add_steps();
      out.set_action(world_.role().actions[step.call.action].name);
      for (ObjectId object : step.call.arguments) out.add_arguments(world_.ObjectName(object));
      out.set_cost(step.cost);
      out.set_upkeep(step.upkeep_for >= 0);
      const Changes changes = Predict(step.call, *state);
      WriteChanges(changes, world_, *out.mutable_predicted());
      state->Apply(changes);
      for (int rank : services[position].goals) {
        out.add_serves_goals(goals_[plan_.goals[rank].goal].name);
        last_serving_[rank] = position + 1;
      }
      for (int later : services[position].steps) out.add_serves_steps(later + 1);
    }
  }

  void WriteGoals(const search::Compiler& compiler, const SearchLimits& limits) {
    Budget budget(limits);
    const Budget::Share all(budget, kExplainingEffort);
    int64_t unreachable =
        std::ranges::count(plan_.goals, Verdict::kUnreachable, &GoalVerdict::verdict);
    for (int rank = 0; rank < std::ssize(plan_.goals); ++rank) {
      const GoalVerdict& verdict = plan_.goals[rank];
      v1::GoalVerdict& out = *out_.add_goals();
      WriteVerdict(verdict, out);
      if (verdict.verdict == Verdict::kUnreachable) {
        const Budget::Share share(budget, budget.left() / unreachable--);
        search::ExplainUnreachable(compiler, state_, query_, verdict.goal, budget, out);
      }
      const bool kept = verdict.verdict <= Verdict::kPlanned;
      out.set_explanation(
          kept ? KeptSentence(out_, out.verdict(), verdict.holds_now, last_serving_[rank])
               : UnkeptSentence(out, verdict.yields_to_undecided));
      if (verdict.verdict == Verdict::kUnreachable && !query_.excluded.empty()) {
        out.mutable_explanation()->append(" Some actions were left out of this plan.");
      }
    }
  }

 private:
  void WriteVerdict(const GoalVerdict& verdict, v1::GoalVerdict& out) const {
    const Goal& goal = goals_[verdict.goal];
    out.set_name(goal.name);
    out.set_priority(static_cast<v1::Priority>(static_cast<int>(goal.priority) + 1));
    out.set_verdict(static_cast<v1::Verdict>(static_cast<int>(verdict.verdict) + 1));
    out.set_limit(static_cast<v1::Limit>(verdict.limit));
    for (int rival : verdict.conflicts_with) out.add_conflicts_with(goals_[rival].name);
    if (verdict.verdict != Verdict::kUnknown) return;
    for (Slot slot : UnknownsBehind(goal.condition, state_)) {
      out.add_unknown_variables(world_.SlotName(slot));
    }
  }

  const State& state_;
  const World& world_;
  const PlanQuery& query_;
  const std::vector<Goal>& goals_;
  const Plan& plan_;
  v1::Plan& out_;
  absl::InlinedVector<int, 8> last_serving_;  // By rank: a step, from 1.
};

}  // namespace

absl::StatusOr<ExplainedPlan> PlanAndExplain(const Planner& planner, const State& state,
                                             const PlanQuery& query, const SearchLimits& limits) {
  std::shared_ptr<const search::CompiledRole> compiled;
  absl::StatusOr<Plan> plan = planner.MakePlan(state, query, limits, compiled);
  if (!plan.ok()) return plan.status();
  ExplainedPlan explained = {*std::move(plan)};
  Explainer explainer(state, query, explained);
  if (!explained.plan.steps.empty()) explainer.WriteSteps(*compiled);
  explainer.WriteGoals(planner.compiler(), limits);
  explained.message.set_cost(explained.plan.cost);
  explained.message.set_optimal(explained.plan.optimal);
  explained.message.mutable_stats()->set_expanded(explained.plan.expanded);
  explained.message.mutable_stats()->set_effort(explained.plan.effort);
  return explained;
}

}  // namespace surefoot
