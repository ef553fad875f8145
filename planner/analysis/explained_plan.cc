#include "planner/analysis/explained_plan.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/analysis/detail_allowance.h"
#include "planner/analysis/obstacle.h"
#include "planner/analysis/restatement.h"
#include "planner/analysis/sentences.h"
#include "planner/analysis/services.h"
#include "planner/analysis/unknowns.h"
#include "planner/base/error.h"
#include "planner/planning/reformulation.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// For all of a plan's obstacles and remedies together. It is not counted in the plan's effort.
constexpr int64_t kExplainingEffort = 10'000'000;
constexpr int64_t kExplainingEffortPerCall = 500;
// Of the goals that one `each` makes, most are explained for very little, like the first.
constexpr int64_t kMostSharers = 8;

// The API's enums list the same things in the same order, after an unspecified one.
static_assert(static_cast<int>(Verdict::kDeferred) + 1 == v1::VERDICT_DEFERRED);
static_assert(static_cast<int>(Priority::kLow) + 1 == v1::PRIORITY_LOW);
static_assert(static_cast<int>(Limit::kStrategy) == v1::LIMIT_STRATEGY);

class Explainer {
 public:
  Explainer(const State& state, const PlanQuery& query, const Plan& plan, v1::Plan& out)
      : state_(state),
        world_(state.world()),
        query_(query),
        goals_(GoalsOf(query, world_)),
        plan_(plan),
        out_(out),
        last_serving_(goals_.size()) {}

  absl::Status Write(const search::Compiler& compiler, const search::CompiledRole* compiled,
                     const SearchLimits& limits) {
    if (!plan_.steps.empty()) SUREFOOT_TRY(WriteSteps(*compiled, limits));
    WriteGoals(compiler, compiled != nullptr ? std::ssize(compiled->model().calls) : 0, limits);
    return absl::OkStatus();
  }

 private:
  absl::Status WriteSteps(const search::CompiledRole& compiled, const SearchLimits& limits) {
    Budget budget(limits);
    search::Valuation start;
    compiled.model().Read(state_, start);
    const std::vector<search::Service> services =
        search::FindServices(compiled, start, plan_, budget);
    const search::CompiledRole::Scratch state(compiled, state_);
    DetailAllowance predictions = DetailAllowance::ForPredictions();
    DetailAllowance reasons = DetailAllowance::ForReasons();
    size_t bytes = 0;
    for (int position = 0; position < std::ssize(services); ++position) {
      const PlannedStep& step = plan_.steps[position];
      v1::Step& out = *out_.add_steps();
      bytes += WriteStep(step, out);
      if (bytes > budget.compiling_bytes()) return TooLong(budget.compiling_bytes());
      if (!predictions.spent()) {
        Changes changes = Predict(step.call, *state);
        predictions.WritePrediction(changes, world_, out);
        state->Apply(OutcomeOf(step.call, *state, std::move(changes)));
      }
      WriteService(services[position], reasons, out);
      for (int rank : services[position].goals) last_serving_[rank] = position + 1;
    }
    return absl::OkStatus();
  }

  // `calls` is the size of the model that was planned on.
  void WriteGoals(const search::Compiler& compiler, int64_t calls, const SearchLimits& limits) {
    Budget budget(limits);
    const Budget::Share all(budget, kExplainingEffort + calls * kExplainingEffortPerCall);
    DetailAllowance reasons = DetailAllowance::ForReasons();
    std::vector<int> unreachable;
    for (const GoalVerdict& one : plan_.goals) {
      if (one.verdict == Verdict::kUnreachable) unreachable.push_back(one.goal);
    }
    int64_t unexplained = std::ssize(unreachable);
    search::ObstacleExplainer obstacles(compiler, state_, query_, std::move(unreachable), limits);
    for (int rank = 0; rank < std::ssize(plan_.goals); ++rank) {
      const GoalVerdict& verdict = plan_.goals[rank];
      v1::GoalVerdict& out = *out_.add_goals();
      const size_t left_out = WriteVerdict(verdict, reasons, out);
      std::string remark;
      if (verdict.verdict == Verdict::kUnreachable) {
        const bool has_siblings = !goals_[verdict.goal].objects.empty();
        const int64_t sharers = has_siblings ? std::min(unexplained, kMostSharers) : unexplained;
        --unexplained;
        const Budget::Share share(budget, budget.left() / sharers);
        remark = obstacles.Explain(verdict.goal, budget, out);
      }
      if (IsKept(verdict.verdict)) {
        out.set_explanation(
            KeptSentence(out_, out.verdict(), verdict.holds_now, last_serving_[rank]));
      } else if (verdict.verdict == Verdict::kInactive) {
        const std::string when = reasons.spent() ? "" : world_.Describe(*goals_[verdict.goal].when);
        out.set_explanation(InactiveSentence(reasons.Take(when.size()) ? when : ""));
      } else if (verdict.verdict == Verdict::kDeferred) {
        out.set_explanation(DeferredSentence(query_.max_goals));
      } else {
        out.set_explanation(UnkeptSentence(out, verdict, left_out, remark));
      }
      if (IsActiveOnlyByCommitment(verdict)) out.mutable_explanation()->append(kCommitmentSentence);
    }
  }

  bool IsActiveOnlyByCommitment(const GoalVerdict& verdict) const {
    const Goal& goal = goals_[verdict.goal];
    return !verdict.holds_now && query_.IsCommittedTo(goal) &&
           !Evaluate(*goal.when, state_).is_true();
  }

  // Returns the memory that the message takes.
  size_t WriteStep(const PlannedStep& step, v1::Step& out) const {
    out.set_action(world_.role().actions[step.call.action].name);
    size_t bytes = sizeof(out) + sizeof(std::string) + out.action().size();
    for (ObjectId object : step.call.arguments) {
      out.add_arguments(world_.ObjectName(object));
      bytes += sizeof(std::string) + world_.ObjectName(object).size();
    }
    out.set_cost(step.cost);
    out.set_upkeep(step.upkeep_for >= 0);
    return bytes;
  }

  absl::Status TooLong(size_t most_bytes) const {
    return absl::ResourceExhaustedError(absl::StrCat("the plan's ", plan_.steps.size(),
                                                     " steps would take more than ",
                                                     most_bytes >> 20, " MiB to write out"));
  }

  void WriteService(const search::Service& service, DetailAllowance& reasons, v1::Step& out) const {
    const auto name = [&](int rank) -> auto& { return goals_[plan_.goals[rank].goal].name; };
    size_t bytes = sizeof(int) * service.steps.size();
    for (int rank : service.goals) bytes += name(rank).size() + 2;
    if (!reasons.Take(bytes)) return;
    for (int rank : service.goals) out.add_serves_goals(name(rank));
    for (int later : service.steps) out.add_serves_steps(later + 1);
  }

  // Returns how many names it left out of the verdict's list. It always writes the first.
  size_t WriteVerdict(const GoalVerdict& verdict, DetailAllowance& reasons,
                      v1::GoalVerdict& out) const {
    const Goal& goal = goals_[verdict.goal];
    out.set_name(goal.name);
    out.set_priority(static_cast<v1::Priority>(static_cast<int>(goal.priority) + 1));
    out.set_verdict(static_cast<v1::Verdict>(static_cast<int>(verdict.verdict) + 1));
    out.set_utility(verdict.utility);
    out.set_limit(static_cast<v1::Limit>(verdict.limit));
    const auto list = [&](const auto& items, const auto& name_of, auto& names) {
      for (const auto& item : items) {
        std::string name = name_of(item);
        if (!reasons.Take(name.size()) && !names.empty()) break;
        names.Add(std::move(name));
      }
      return items.size() - names.size();
    };
    const auto slot_name = [&](Slot slot) { return world_.SlotName(slot); };
    list(verdict.waits_for, slot_name, *out.mutable_waits_for());
    out.set_lacks_calls(verdict.lacks_calls);
    if (verdict.verdict == Verdict::kUnknown) {
      const bool is_active =
          ActivityOf(goal, Evaluator(state_, {}), query_.IsCommittedTo(goal)).known();
      return list(UnknownsBehind(is_active ? goal.condition : *goal.when, state_), slot_name,
                  *out.mutable_unknown_variables());
    }
    const auto goal_name = [&](int rival) { return goals_[rival].name; };
    return list(verdict.conflicts_with, goal_name, *out.mutable_conflicts_with());
  }

  const State& state_;
  const World& world_;
  const PlanQuery& query_;
  const std::vector<Goal>& goals_;
  const Plan& plan_;
  v1::Plan& out_;
  absl::InlinedVector<int, 8> last_serving_;  // By rank: a step, from 1.
};

// Explains the plan in the terms in which it was found, and then in the request's.
absl::Status ExplainReformulated(search::Reformulation& problem, const SearchLimits& limits,
                                 ExplainedPlan& explained) {
  auto own = explained.plan.goals.begin();
  for (GoalVerdict& one : problem.plan().goals) {
    if (!problem.IsStandIn(one.goal)) one.waits_for = (own++)->waits_for;
  }
  SUREFOOT_TRY(Explainer(problem.state(), problem.query(), problem.plan(), explained.message)
                   .Write(problem.compiler(), problem.compiled().get(), limits));
  Restate(problem, explained);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExplainedPlan> PlanAndExplain(const Planner& planner, const State& state,
                                             const PlanQuery& query, const SearchLimits& limits) {
  if (!AreGround(GoalsOf(query, state.world()))) {
    return PlanAndExplain(planner, state, WithGroundGoals(query, state.world()), limits);
  }
  PlanBasis basis;
  ExplainedPlan explained;
  SUREFOOT_ASSIGN_OR_RETURN(explained.plan, planner.MakePlan(state, query, limits, basis));
  planner.FindWaits(state, query, limits, explained.plan);
  if (basis.reformulation != nullptr) {
    SUREFOOT_TRY(ExplainReformulated(*basis.reformulation, limits, explained));
  } else {
    SUREFOOT_TRY(Explainer(state, query, explained.plan, explained.message)
                     .Write(planner.compiler(), basis.compiled.get(), limits));
  }
  explained.message.set_cost(explained.plan.cost);
  explained.message.set_optimal(explained.plan.optimal);
  explained.message.mutable_stats()->set_expanded(explained.plan.expanded);
  explained.message.mutable_stats()->set_effort(explained.plan.effort);
  return explained;
}

}  // namespace surefoot
