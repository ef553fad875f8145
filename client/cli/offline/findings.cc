#include "client/cli/offline/findings.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/explanations/explained_plan.h"
#include "planner/explanations/role_analysis.h"
#include "planner/expressions/reads.h"
#include "planner/roles/evaluate.h"

namespace surefoot::cli {
namespace {

// A check should be quick. What a longer search would prove is left to `plan`.
constexpr int64_t kMostStatesToCheck = 100'000;

v1::Diagnostic Finding(v1::Severity severity, std::string path, std::string message,
                       std::string hint) {
  v1::Diagnostic finding = MakeError(std::move(message), std::move(hint));
  finding.set_severity(severity);
  finding.set_field_path(std::move(path));
  return finding;
}

// Calls `visit(expression, field_path)` for every expression that is evaluated.
template <typename Visit>
void ForEachExpression(const Role& role, const Visit& visit) {
  for (const Expression& invariant : role.invariants) visit(invariant, "invariants");
  for (int i = 0; i < std::ssize(role.goals); ++i) {
    visit(role.goals[i].condition, ItemPath("goals", i) + ".condition");
  }
  for (int i = 0; i < std::ssize(role.actions); ++i) {
    const Action& action = role.actions[i];
    const std::string path = ItemPath("actions", i);
    if (action.precondition) visit(*action.precondition, path + ".precondition");
    visit(action.cost, path + ".cost");
    for (const Assignment& assignment : action.postcondition) {
      if (assignment.condition) visit(*assignment.condition, path + ".postcondition");
      for (const Expression& key : assignment.target.operands) visit(key, path + ".postcondition");
      // `n += 1` is no use of `n`.
      visit(assignment.additive ? assignment.value.operands[1] : assignment.value,
            path + ".postcondition");
    }
  }
}

void AddUnreadVariables(const Role& role, Diagnostics& findings) {
  std::set<VariableId> read;
  ForEachExpression(role, [&](const Expression& expression, const std::string& /*path*/) {
    for (const VariableId variable : VariablesRead(expression)) read.insert(variable);
  });
  for (VariableId id = 0; id < std::ssize(role.vocabulary.variables); ++id) {
    if (read.contains(id)) continue;
    findings.push_back(
        Finding(v1::SEVERITY_WARNING, ItemPath("state", id),
                "nothing reads " + Quoted(role.vocabulary.variables[id].name),
                "it has no effect on any plan; should a goal or a precondition use it?"));
  }
}

void AddExactComparisons(const Role& role, Diagnostics& findings) {
  ForEachExpression(role, [&](const Expression& expression, const std::string& path) {
    bool found = false;
    ForEachNode(expression, [&](const Expression& node) {
      const bool exact = node.op == Op::kEqual || node.op == Op::kNotEqual || node.op == Op::kIn;
      found |= exact && std::ranges::count(node.operands, Type::kDouble, &Expression::type) > 0;
    });
    if (!found) return;
    findings.push_back(
        Finding(v1::SEVERITY_WARNING, path, "this compares doubles for exact equality",
                "0.1 + 0.2 == 0.3 is false; use `<=`, `>=` or `abs(a - b) < 0.001`"));
  });
}

void AddAimlessActions(const Role& role, Diagnostics& findings) {
  for (const ActionId action : FindAimlessActions(role)) {
    findings.push_back(
        Finding(v1::SEVERITY_WARNING, ItemPath("actions", action),
                Quoted(role.actions[action].name) + " serves no goal, so it is never planned",
                "no goal depends on what its postcondition assigns, even through other actions"));
  }
}

bool ReadsAny(const Expression& expression, const std::set<VariableId>& variables) {
  return std::ranges::any_of(VariablesRead(expression),
                             [&](VariableId variable) { return variables.contains(variable); });
}

// Whether the goal is a bound and the precondition looks at the same variable, as upkeep's would.
bool ResemblesUpkeep(const Goal& goal, const Action& action) {
  const std::vector<VariableId> read = VariablesRead(goal.condition);
  const std::set<Op> bounds = {Op::kLess, Op::kLessEqual, Op::kGreater, Op::kGreaterEqual};
  return bounds.contains(goal.condition.op) && action.precondition &&
         ReadsAny(*action.precondition, {read.begin(), read.end()});
}

void AddUpkeep(const Role& role, Diagnostics& findings) {
  for (ActionId id = 0; id < std::ssize(role.actions); ++id) {
    const Action& action = role.actions[id];
    for (int i = 0; i < std::ssize(action.fulfills); ++i) {
      const auto goal = std::ranges::find(role.goals, action.fulfills[i], &Goal::name);
      const UpkeepFinding upkeep =
          FindUpkeep(role, static_cast<int>(goal - role.goals.begin()), id);
      const std::string path = ItemPath(ItemPath("actions", id) + ".fulfills", i);
      const std::string relation = " upkeep for " + Quoted(goal->name);
      if (upkeep.applies) {
        findings.push_back(
            Finding(v1::SEVERITY_NOTE, path, Quoted(action.name) + " is" + relation,
                    "it is planned whenever its precondition holds, even while the goal does"));
      } else if (upkeep.narrowly_missed || ResemblesUpkeep(*goal, action)) {
        findings.push_back(
            Finding(v1::SEVERITY_NOTE, path,
                    Quoted(action.name) + " is not" + relation + ", because " + upkeep.why_not,
                    "it is planned only once the goal fails; to top up sooner, add a LOW goal"));
      }
    }
  }
}

// The variables that wait for a report, being external or unknown at first, and those that only
// change after them. That they stand in the way at the start is no mistake.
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
  std::set<VariableId> awaited;
  while (!pending.empty()) {
    const VariableId id = pending.back();
    pending.pop_back();
    if (!awaited.insert(id).second) continue;
    for (const Action* action : readers[id]) {
      std::ranges::copy(VariablesAssigned(action->postcondition), std::back_inserter(pending));
    }
  }
  return awaited;
}

void AddDeadActions(const State& start, Diagnostics& findings) {
  const Role& role = start.world().role();
  const std::set<VariableId> awaited = AwaitedVariables(role);
  // An action that serves a goal which holds at first is there for when the world undoes it.
  Role settled = role;
  std::erase_if(settled.goals, [&](const Goal& goal) { return !Holds(goal, start); });
  const std::vector<ActionId> not_in_reserve = FindAimlessActions(settled);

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
}

}  // namespace

Diagnostics FindingsOnGoals(const State& start) {
  const Role& role = start.world().role();
  const auto interrupt = [](int64_t expanded) {
    return expanded > kMostStatesToCheck ? Limit::kEffort : Limit::kNone;
  };
  const absl::StatusOr<ExplainedPlan> planned =
      PlanAndExplain(Planner(start.shared_world()), start, {.strategy = Strategy::kFast},
                     {.interrupt = interrupt});
  if (!planned.ok()) {
    return {Finding(v1::SEVERITY_WARNING, "name", "the role cannot be planned for",
                    std::string(planned.status().message()))};
  }
  const std::set<VariableId> awaited = AwaitedVariables(role);
  Diagnostics findings;
  for (int rank = 0; rank < planned->message.goals_size(); ++rank) {
    const v1::GoalVerdict& verdict = planned->message.goals(rank);
    const int goal = planned->plan.goals[rank].goal;
    const v1::Severity severity =
        ReadsAny(role.goals[goal].condition, awaited) ? v1::SEVERITY_NOTE : v1::SEVERITY_WARNING;
    std::string trouble;
    if (verdict.verdict() == v1::VERDICT_UNREACHABLE) {
      trouble = " cannot be reached from the initial state";
    } else if (verdict.verdict() == v1::VERDICT_CONFLICT) {
      trouble = absl::StrCat(" and `", absl::StrJoin(verdict.conflicts_with(), "` and `"),
                             "` exclude each other, from the initial state");
    } else {
      continue;
    }
    findings.push_back(Finding(severity, ItemPath("goals", goal), Quoted(verdict.name()) + trouble,
                               verdict.explanation()));
  }
  return findings;
}

Diagnostics FindingsOn(const Model& model) {
  const Role& role = *model.role;
  Diagnostics findings;
  AddExactComparisons(role, findings);
  AddUpkeep(role, findings);
  // Without goals of its own, a role is meant for those that instances and requests bring.
  if (!role.goals.empty()) {
    AddUnreadVariables(role, findings);
    AddAimlessActions(role, findings);
  }
  // Likewise, an empty type is meant for the objects that instances bring.
  const absl::StatusOr<State> start = StateOf(model);
  for (ObjectTypeId type = 0; start.ok() && type < std::ssize(role.vocabulary.types); ++type) {
    if (start->world().ObjectsOf(type).empty()) return findings;
  }
  if (start.ok()) {
    AddDeadActions(*start, findings);
    std::ranges::move(FindingsOnGoals(*start), std::back_inserter(findings));
  }
  return findings;
}

}  // namespace surefoot::cli
