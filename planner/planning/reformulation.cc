#include "planner/planning/reformulation.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "planner/base/error.h"
#include "planner/compile/task/relevance.h"
#include "planner/expressions/reads.h"
#include "planner/planning/plain_plan.h"
#include "planner/planning/rank_goals.h"
#include "planner/semantics/evaluate.h"

namespace surefoot::search {
namespace {

// Each stand-in costs a search, so a goal gets no more than this many for its unknowns.
constexpr size_t kMostGuessesToCheck = 8;

// For a goal whose `when` is unknown: what a plan that finds that out must make true.
Expression WhetherMet(const Goal& goal) {
  const Expression inactive = {.op = Op::kNot, .operands = {*goal.when}};
  const Expression reached = {.op = Op::kAnd, .operands = {*goal.when, goal.condition}};
  return {.op = Op::kOr, .operands = {inactive, reached}};
}

Expression IsKnown(Slot slot, const World& world) {
  const Variable& variable = world.VariableOf(slot);
  Expression entry = {.op = Op::kVariable,
                      .type = variable.type,
                      .index = slot.variable(),
                      .object_type = variable.object_type};
  for (const ObjectId key : world.KeysOf(slot))
    entry.operands.push_back(ObjectConstant(key, world));
  return {.op = Op::kKnown, .operands = {entry}};
}

}  // namespace

std::vector<StandIn> UndoneParts(const PlanQuery& query, const State& state) {
  std::vector<StandIn> parts;
  const std::vector<Goal>& goals = GoalsOf(query, state.world());
  for (int goal = 0; goal < std::ssize(goals) && !query.undone.empty(); ++goal) {
    if (!IsConjunction(goals[goal])) continue;
    ForEachListedPart(goals[goal], query.undone, state.world(),
                      [&](const Expression& part, const Arguments& bound) {
                        parts.push_back({goal, part});
                        BindObjects(bound, state.world(), parts.back().condition);
                      });
  }
  return parts;
}

Reformulation::Reformulation(const Compiler& compiler, std::shared_ptr<const PlainRole> role,
                             State state, const PlanQuery& query,
                             const std::vector<StandIn>& stand_ins)
    : compiler_(compiler),
      role_(std::move(role)),
      state_(std::move(state)),
      query_{.strategy = query.strategy,
             .effort = query.effort,
             .goals = query.goals,
             .max_goals = query.max_goals,
             .undone = query.undone,
             .committed = query.committed,
             .troubled = query.troubled} {
  AddGoals(GoalsOf(query, state_.world()), stand_ins);
  if (role_ == nullptr) {
    query_.excluded = query.excluded;
    query_.suspended = query.suspended;
    return;
  }
  state_.MoveTo(role_->world());
  for (const Call& call : query.excluded) {
    for (const ActionId variant : role_->VariantsOf(call.action)) {
      query_.excluded.push_back({variant, call.arguments});
    }
  }
  for (const ActionId action : query.suspended) {
    std::ranges::copy(role_->VariantsOf(action), std::back_inserter(query_.suspended));
  }
}

void Reformulation::AddGoals(const std::vector<Goal>& asked,
                             const std::vector<StandIn>& stand_ins) {
  const auto may_be_active = [&](const Goal& goal) {
    return !ActivityOf(goal, Evaluator(state_, {}), query_.IsCommittedTo(goal)).known();
  };
  const bool are_new = !stand_ins.empty() || std::ranges::any_of(asked, may_be_active);
  std::vector<Goal> all;
  auto next = stand_ins.begin();
  for (int goal = 0; goal < std::ssize(asked); ++goal) {
    owners_.push_back(goal);
    if (are_new) all.push_back(asked[goal]);
    if (may_be_active(asked[goal])) {
      all.back().condition = WhetherMet(asked[goal]);
      all.back().when.reset();
      unknown_whens_.push_back(static_cast<int>(all.size()) - 1);
    }
    for (; next != stand_ins.end() && next->goal == goal; ++next) {
      owners_.push_back(goal);
      const Goal& own = all.back();
      all.push_back({.name = own.name,
                     .priority = own.priority,
                     .condition = next->condition,
                     .when = own.when,
                     .utility = own.utility,
                     .objects = own.objects});
    }
  }
  if (are_new) query_.goals = std::make_shared<const std::vector<Goal>>(std::move(all));
}

bool Reformulation::MayBeFoundOut(const Goal& goal) const {
  return role_ != nullptr &&
         std::ranges::any_of(VariablesRead(goal.condition), [&](VariableId variable) {
           return role_->HowAssumed(variable) != PlainRole::Assumed::kNever;
         });
}

absl::Status Reformulation::Solve(Budget& budget) {
  plan_.goals = RankGoals(query_, state_);
  std::vector<bool> was_unknown(plan_.goals.size());
  for (GoalVerdict& one : plan_.goals) {
    one.is_stand_in = IsStandIn(one.goal);
    one.when_is_unknown = std::ranges::binary_search(unknown_whens_, one.goal);
    was_unknown[one.goal] = one.verdict == Verdict::kUnknown;
    if (was_unknown[one.goal] && MayBeFoundOut(goals()[one.goal])) {
      one.verdict = Verdict::kLimitReached;
    }
  }
  SUREFOOT_TRY(PlanPlainly(compiler(), state_, query_, budget, plan_, compiled_));
  for (GoalVerdict& one : plan_.goals) {
    if (was_unknown[one.goal] && one.verdict == Verdict::kUnreachable) {
      one.verdict = Verdict::kUnknown;
    }
  }
  const auto assumes = [](const PlannedStep& step) { return !step.assumed.empty(); };
  if (std::ranges::any_of(plan_.steps, assumes)) plan_.optimal = false;
  return absl::OkStatus();
}

std::vector<Slot> Reformulation::GuessesBehind(const GoalVerdict& one, Budget& budget) const {
  std::vector<Slot> slots;
  if (role_ == nullptr || compiled_ == nullptr || IsStandIn(one.goal) || !IsMissed(one.verdict) ||
      one.verdict == Verdict::kLimitReached) {
    return slots;
  }
  const Model& model = compiled_->model();
  GoalSet together(one.conflicts_with.begin(), one.conflicts_with.end());
  together.push_back(one.goal);
  std::vector<Tracking> tracking = FindRelevance(model, together, {}, budget).tracking;
  for (const Var variable : model.goal_reads[one.goal]) tracking[variable] = Tracking::kValue;
  for (Var variable(0); variable < std::ssize(model.variables); ++variable) {
    const ModelVariable& place = model.variables[variable];
    const bool may_be_unknown = place.known != Formulas::kTrue;
    if (tracking[variable] > Tracking::kPresence && may_be_unknown &&
        role_->HowAssumed(place.slot.variable()) == PlainRole::Assumed::kRoughly) {
      slots.push_back(place.slot);
    }
  }
  return slots;
}

std::vector<StandIn> Reformulation::GuessedUnknowns(Budget& budget) const {
  std::vector<StandIn> stand_ins;
  for (const GoalVerdict& one : plan_.goals) {
    std::vector<Slot> slots = GuessesBehind(one, budget);
    std::erase_if(slots, [&](Slot slot) { return state_.Get(slot).known(); });
    slots.resize(std::min(slots.size(), kMostGuessesToCheck));
    for (const Slot slot : slots) {
      stand_ins.push_back({OwnerOf(one.goal), IsKnown(slot, state_.world())});
    }
  }
  return stand_ins;
}

void Reformulation::DoubtProofs(Budget& budget) {
  for (GoalVerdict& one : plan_.goals) {
    if (one.verdict == Verdict::kUnknown || GuessesBehind(one, budget).empty()) continue;
    const bool lacks_calls = one.lacks_calls;
    one.Reset(Verdict::kLimitReached, Limit::kStrategy);
    one.awaits_observing = true;
    one.lacks_calls = lacks_calls;
    plan_.optimal = false;
  }
}

std::vector<Change> Reformulation::InOwnTerms(std::vector<Change> assumed) const {
  for (auto& [slot, value] : assumed) {
    if (state_.world().VariableOf(slot).json) value = Value::Json(value.as_string());
  }
  return assumed;
}

Plan Reformulation::Restore(const State& measured) const {
  Plan plan = {.cost = plan_.cost,
               .optimal = plan_.optimal,
               .expanded = plan_.expanded,
               .effort = plan_.effort};
  for (PlannedStep step : plan_.steps) {
    step.assumed = InOwnTerms(std::move(step.assumed));
    const std::optional<ActionId> origin =
        role_ != nullptr ? role_->OriginOf(step.call.action) : step.call.action;
    if (!origin) {
      std::ranges::move(step.assumed, std::back_inserter(plan.assumed));
      continue;
    }
    step.call.action = *origin;
    if (step.upkeep_for != kNone) step.upkeep_for = OwnerOf(step.upkeep_for);
    plan.steps.push_back(std::move(step));
  }
  for (GoalVerdict one : plan_.goals) {
    if (IsStandIn(one.goal)) continue;
    // What is pending may be what makes it true, or inactive.
    const Goal& goal = goals()[one.goal];
    const bool is_met =
        TruthOf(goal, Evaluator(measured, {}), query_.IsCommittedTo(goal)).is_true();
    const bool needs_no_step =
        one.verdict == Verdict::kAlreadyHolds || one.verdict == Verdict::kInactive;
    if (needs_no_step && !is_met) one.verdict = Verdict::kPlanned;
    one.holds_now = is_met && one.verdict != Verdict::kInactive && Holds(goal, measured);
    one.goal = OwnerOf(one.goal);
    std::vector<int>& rivals = one.conflicts_with;
    for (int& rival : rivals) rival = OwnerOf(rival);
    rivals.erase(std::unique(rivals.begin(), rivals.end()), rivals.end());
    plan.goals.push_back(std::move(one));
  }
  return plan;
}

}  // namespace surefoot::search
