#include "planner/analysis/role_analysis.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "planner/analysis/formula_text.h"
#include "planner/compile/model/build_model.h"
#include "planner/compile/model/calls.h"
#include "planner/compile/task/compile_task.h"
#include "planner/compile/upkeep.h"
#include "planner/expressions/reads.h"
#include "planner/search/heuristics/bounds.h"

namespace surefoot {
namespace {

constexpr int64_t kAnalysisEffort = 1'000'000'000;

std::vector<ActionId> AllActions(const Role& role) {
  std::vector<ActionId> actions(role.actions.size());
  std::iota(actions.begin(), actions.end(), 0);
  return actions;
}

void NameBlockedCondition(const search::Task& task, const search::Bounds& bounds,
                          search::OperatorId op, const World& world, DeadAction& dead) {
  const search::Model& model = *task.model;
  for (search::Fact fact : task.preconditions[op]) {
    if (bounds.may_hold[fact]) continue;
    const auto guard = model.guards.find({task.calls[op], task.conditions[fact]});
    dead.is_invariant = guard != model.guards.end();
    if (!dead.is_invariant) {
      const bool has_words = task.conditions[fact] != search::Formulas::kFalse;
      dead.condition = has_words ? search::TextOf(task.conditions[fact], {}, model, world) : "";
      return;
    }
    const search::GroundExpression& invariant = model.ground_invariants[guard->second];
    dead.condition = world.Describe(*invariant.expression, invariant.bound);
  }
}

}  // namespace

absl::StatusOr<std::vector<DeadAction>> FindDeadActions(const State& state) {
  const Role& role = state.world().role();
  const SearchLimits limits;
  Budget budget(limits);
  const Budget::Share share(budget, kAnalysisEffort);
  std::shared_ptr<const Grounding> grounding;
  auto calls = search::ReachableCalls(state, AllActions(role), grounding, budget);
  if (!calls.ok()) return calls.status();
  const auto model = search::BuildModel(state, {}, *std::move(calls), {}, budget);
  if (!model.ok()) return model.status();
  const auto task =
      search::CompileTask(*model, {}, search::RelevanceToEveryCall(*model, budget), budget);
  search::Valuation values;
  model->Read(state, values);
  const auto bounds = search::FindBounds(*task, task->Pack(values).data(), budget);
  std::vector<DeadAction> found;
  if (!bounds) return found;

  search::OperatorId op(0);
  for (ActionId action = 0; action < std::ssize(role.actions); ++action) {
    bool may_run = false;
    for (; op < task->operator_count() && model->calls[op].action == action; ++op) {
      may_run |= bounds->may_fire[op];
    }
    if (may_run) continue;
    DeadAction& dead = found.emplace_back(DeadAction{action});
    if (op > 0 && model->calls[op - 1] == Call{action}) {
      NameBlockedCondition(*task, *bounds, search::OperatorId(op - 1), state.world(), dead);
    }
  }
  return found;
}

std::vector<ActionId> FindAimlessActions(const Role& role) {
  // To find out whether a goal is active serves it too.
  std::vector<VariableId> observed;
  for (const Action& action : role.actions) {
    std::ranges::copy(VariablesAssigned(action.observes), std::back_inserter(observed));
  }
  SortUnique(observed);
  const auto is_observed = [&](VariableId id) { return std::ranges::binary_search(observed, id); };
  std::vector<Goal> aims = role.goals;
  for (const Goal& goal : role.goals) {
    if (goal.when && std::ranges::any_of(VariablesRead(*goal.when), is_observed)) {
      aims.push_back({.condition = *goal.when});
    }
  }
  std::vector<ActionId> aimless;
  std::ranges::set_difference(AllActions(role), search::RoleIndex(role).ActionsBehind(aims),
                              std::back_inserter(aimless));
  return aimless;
}

UpkeepFinding FindUpkeep(const Role& role, int goal, ActionId action) {
  using search::UpkeepFit;
  const UpkeepFit fit = search::MatchUpkeep(role.goals, goal, role.actions[action]);
  if (fit == UpkeepFit::kFits) return {.applies = true};
  if (fit == UpkeepFit::kGoalIsNoBound) return {.why_not = "the goal is not a single bound"};
  const VariableId variable = VariablesRead(role.goals[goal].condition).front();
  const std::string name = Quoted(role.vocabulary.variables[variable].name);
  switch (fit) {
    case UpkeepFit::kHasParameters:
      return {.why_not = "it has parameters"};
    case UpkeepFit::kPreconditionIsNoBound:
      return {.why_not = "its precondition is not a single bound on " + name};
    case UpkeepFit::kSameSide:
      return {.why_not = "its precondition bounds " + name + " from the same side as the goal"};
    case UpkeepFit::kAssignsOthers:
      return {.narrowly_missed = true, .why_not = "it assigns more than " + name};
    case UpkeepFit::kVariableIsShared:
      return {.narrowly_missed = true, .why_not = "another goal reads " + name};
    case UpkeepFit::kFits:
    case UpkeepFit::kGoalIsNoBound:
      break;
  }
  return {};
}

}  // namespace surefoot
