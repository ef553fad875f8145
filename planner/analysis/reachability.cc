#include "planner/analysis/reachability.h"

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/analysis/explained_plan.h"
#include "planner/analysis/finding.h"
#include "planner/analysis/role_analysis.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// A check should be quick. What a longer search would prove is left to `plan`.
constexpr int64_t kMostStatesToCheck = 100'000;

// The variables that wait for a report, being external, unknown at first or observed, and those
// that only change after them. That they stand in the way at the start is no mistake.
std::set<VariableId> AwaitedVariables(const Role& role) {
  std::vector<std::vector<const Action*>> readers(role.vocabulary.variables.size());
  for (const Action& action : role.actions) {
    if (!action.precondition) continue;
    for (const VariableId id : VariablesRead(*action.precondition)) readers[id].push_back(&action);
  }
  std::vector<VariableId> pending;
  for (VariableId id = 0; id < std::ssize(readers); ++id) {
    const Variable& variable = role.vocabulary.variables[id];
    if (variable.external || !variable.initial.known()) pending.push_back(id);
  }
  for (const Action& action : role.actions) {
    std::ranges::copy(VariablesAssigned(action.observes), std::back_inserter(pending));
  }
  std::set<VariableId> awaited;
  while (!pending.empty()) {
    const VariableId id = pending.back();
    pending.pop_back();
    if (!awaited.insert(id).second) continue;
    for (const Action* action : readers[id]) {
      std::ranges::copy(VariablesChanged(*action), std::back_inserter(pending));
    }
  }
  return awaited;
}

// Null `goals` are the role's.
absl::StatusOr<ExplainedPlan> PlanBriefly(const State& start,
                                          std::shared_ptr<const std::vector<Goal>> goals) {
  const auto interrupt = [](int64_t expanded) {
    return expanded > kMostStatesToCheck ? Limit::kEffort : Limit::kNone;
  };
  return PlanAndExplain(Planner(start.shared_world()), start,
                        {.strategy = Strategy::kFast, .goals = std::move(goals)},
                        {.interrupt = interrupt});
}

}  // namespace

Diagnostics FindingsOnActions(const State& start) {
  const Role& role = start.world().role();
  const std::set<VariableId> awaited = AwaitedVariables(role);
  // An action that serves a goal which holds at first is there for when the world undoes it.
  Role settled = role;
  settled.goals = GroundGoals(role.goals, start.world());
  std::erase_if(settled.goals, [&](const Goal& goal) {
    return !TruthOf(goal, Evaluator(start, {}), /*committed=*/false).is_true();
  });
  const std::vector<ActionId> not_in_reserve = FindAimlessActions(settled);

  Diagnostics findings;
  for (const DeadAction& dead : FindDeadActions(start).value_or(std::vector<DeadAction>())) {
    const Action& action = role.actions[dead.action];
    if (action.precondition && ReadsAny(*action.precondition, awaited)) continue;
    const bool expected = !std::ranges::binary_search(not_in_reserve, dead.action);
    std::string why = "no steps lead to a state in which it may be taken";
    if (dead.is_invariant) {
      why = "it would always break the invariant " + Quoted(dead.condition);
    } else if (!dead.condition.empty()) {
      why = "it needs " + Quoted(dead.condition) + ", which no steps bring about";
    }
    findings.push_back(Finding(expected ? v1::SEVERITY_NOTE : v1::SEVERITY_WARNING,
                               ItemPath("actions", dead.action),
                               Quoted(action.name) + " can never run from the initial state", why));
  }
  return findings;
}

Diagnostics FindingsOnGoals(const State& start) {
  const Role& role = start.world().role();
  const absl::StatusOr<ExplainedPlan> planned = PlanBriefly(start, nullptr);
  if (!planned.ok()) {
    return {Finding(v1::SEVERITY_WARNING, "name", "the role cannot be planned for",
                    std::string(planned.status().message()))};
  }
  const std::set<VariableId> awaited = AwaitedVariables(role);
  const std::vector<Goal> ground = GroundGoals(role.goals, start.world());
  std::set<int> troubled;  // Of the goals that one `each` makes, only the first is named.
  Diagnostics findings;
  for (int rank = 0; rank < planned->message.goals_size(); ++rank) {
    const v1::GoalVerdict& verdict = planned->message.goals(rank);
    const int goal = ground[planned->plan.goals[rank].goal].position;
    // Needs that shift are meant to compete.
    const bool competes = verdict.verdict() == v1::VERDICT_CONFLICT && role.goals[goal].utility;
    const v1::Severity severity = competes || ReadsAny(role.goals[goal].condition, awaited)
                                      ? v1::SEVERITY_NOTE
                                      : v1::SEVERITY_WARNING;
    std::string trouble;
    if (verdict.verdict() == v1::VERDICT_UNREACHABLE) {
      trouble = " cannot be reached from the initial state";
    } else if (verdict.verdict() == v1::VERDICT_CONFLICT) {
      trouble = absl::StrCat(" and `", absl::StrJoin(verdict.conflicts_with(), "` and `"),
                             "` exclude each other, from the initial state");
    } else {
      continue;
    }
    if (!troubled.insert(goal).second) continue;
    findings.push_back(Finding(severity, ItemPath("goals", goal), Quoted(verdict.name()) + trouble,
                               verdict.explanation()));
  }
  return findings;
}

Diagnostics FindingsOnFinish(const State& start) {
  const Role& role = start.world().role();
  if (!role.finish) return {};
  if (Evaluate(*role.finish, start).is_true()) {
    return {Finding(v1::SEVERITY_WARNING, "finish", "`finish` holds in the initial state",
                    "an instance whose first run leaves it so takes no more runs, and is deleted")};
  }
  if (ReadsAny(*role.finish, AwaitedVariables(role))) return {};
  const Goal finish = {.name = "finish", .condition = *role.finish};
  const auto planned = PlanBriefly(start, std::make_shared<const std::vector<Goal>>(1, finish));
  if (!planned.ok() || planned->plan.goals[0].verdict != Verdict::kUnreachable) return {};
  return {Finding(v1::SEVERITY_WARNING, "finish",
                  "`finish` cannot be reached from the initial state",
                  planned->message.goals(0).explanation())};
}

}  // namespace surefoot
