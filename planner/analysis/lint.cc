#include "planner/analysis/lint.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "planner/analysis/effect_findings.h"
#include "planner/analysis/finding.h"
#include "planner/analysis/reachability.h"
#include "planner/analysis/role_analysis.h"
#include "planner/expressions/reads.h"

namespace surefoot {
namespace {

// Calls `visit` for every expression that is evaluated.
template <typename Visit>
void ForEachExpression(const Role& role, const Visit& visit) {
  for (const Expression& invariant : role.invariants) visit(invariant);
  for (const Goal& goal : role.goals) surefoot::ForEachExpression(goal, visit);
  if (role.finish) visit(*role.finish);
  for (const auto& fact : role.vocabulary.derived) visit(fact->value);
  for (const Action& action : role.actions) {
    if (action.precondition) visit(*action.precondition);
    visit(action.cost);
    for (const auto* list : {&action.postcondition, &action.observes, &action.forgets}) {
      for (const Assignment& assignment : *list) {
        if (assignment.condition) visit(*assignment.condition);
        for (const Expression& key : assignment.target.operands) visit(key);
        // `n += 1` is no use of `n`.
        visit(assignment.additive ? assignment.value.operands[1] : assignment.value);
      }
    }
  }
}

void AddUnreadVariables(const Role& role, Diagnostics& findings) {
  std::set<VariableId> read;
  ForEachExpression(role, [&](const Expression& expression) {
    for (const VariableId variable : VariablesRead(expression)) read.insert(variable);
  });
  // Data, and whatever is looked up, may well be there for bodies to read.
  for (const Action& action : role.actions) {
    for (const VariableId variable : VariablesAssigned(action.observes)) read.insert(variable);
  }
  for (VariableId id = 0; id < std::ssize(role.vocabulary.variables); ++id) {
    if (read.contains(id) || role.vocabulary.variables[id].json) continue;
    findings.push_back(
        Finding(v1::SEVERITY_WARNING, ItemPath("state", id),
                "nothing reads " + Quoted(role.vocabulary.variables[id].name),
                "it has no effect on any plan; should a goal or a precondition use it?"));
  }
}

void AddUnreadFacts(const Role& role, Diagnostics& findings) {
  const auto& facts = role.vocabulary.derived;
  if (facts.empty()) return;
  std::set<const DerivedFact*> read(role.facts_in_invariants.begin(),
                                    role.facts_in_invariants.end());
  ForEachExpression(role, [&](const Expression& expression) {
    ForEachNode(expression, [&](const Expression& node) {
      if (node.fact != nullptr && &node.fact->value != &expression) read.insert(node.fact);
    });
  });
  for (int i = 0; i < std::ssize(facts); ++i) {
    if (read.contains(facts[i].get())) continue;
    findings.push_back(Finding(
        v1::SEVERITY_WARNING, ItemPath("derived", i), "nothing reads " + Quoted(facts[i]->name),
        "it has no effect on any plan; should a goal or a precondition use it?"));
  }
}

void AddAimlessActions(const Role& role, Diagnostics& findings) {
  for (const ActionId action : FindAimlessActions(role)) {
    findings.push_back(
        Finding(v1::SEVERITY_WARNING, ItemPath("actions", action),
                Quoted(role.actions[action].name) + " serves no goal, so it is never planned",
                "no goal depends on what it assigns or observes, even through other actions"));
  }
}

bool ReadsParameter(const Expression& expression, int parameter) {
  bool reads = false;
  ForEachNode(expression, [&](const Expression& node) {
    reads |= node.op == Op::kBound && node.index == parameter;
  });
  return reads;
}

// Planning from the initial state would show neither of these.
void AddIdleGoalKeys(const Role& role, Diagnostics& findings) {
  std::set<VariableId> changing;
  for (const Action& action : role.actions) {
    for (const VariableId variable : VariablesChanged(action)) changing.insert(variable);
  }
  for (VariableId id = 0; id < std::ssize(role.vocabulary.variables); ++id) {
    if (role.vocabulary.variables[id].external) changing.insert(id);
  }
  for (const Goal& goal : role.goals) {
    const std::string path = ItemPath("goals", goal.position);
    if (goal.when && !ReadsAny(goal.condition, changing)) {
      findings.push_back(
          Finding(v1::SEVERITY_WARNING, path,
                  "nothing can be done for " + Quoted(goal.name) + " once it is active",
                  "no action assigns or observes what its condition reads"));
    }
    for (int i = 0; i < std::ssize(goal.each); ++i) {
      bool is_read = false;
      surefoot::ForEachExpression(
          goal, [&](const Expression& part) { is_read |= ReadsParameter(part, i); });
      if (is_read) continue;
      findings.push_back(Finding(v1::SEVERITY_WARNING, ItemPath(path + ".each", i),
                                 Quoted(goal.name) + " does not read " + Quoted(goal.each[i].name),
                                 "it makes the same goal for every object"));
    }
  }
}

// Whether the goal is a bound and the precondition looks at the same variable, as upkeep's would.
bool ResemblesUpkeep(const Goal& goal, const Action& action) {
  const std::vector<VariableId> read = VariablesRead(goal.condition);
  const std::set<Op> bounds = {Op::kLess, Op::kLessEqual, Op::kGreater, Op::kGreaterEqual};
  return bounds.contains(goal.condition.op) && action.precondition &&
         ReadsAny(*action.precondition, {read.begin(), read.end()});
}

// For two bounds on one variable from opposite sides: whether their constants leave no value to
// both.
bool ExcludeEachOther(const Expression& one, const Expression& other) {
  const auto limit = [](const Expression& bound) -> const Value& {
    return bound.operands[bound.operands[0].op == Op::kVariable ? 1 : 0].constant;
  };
  const auto strict = [](const Expression& bound) {
    return bound.op == Op::kLess || bound.op == Op::kGreater;
  };
  if (!limit(one).known() || !limit(other).known() || !IsNumber(limit(one).type())) return false;
  const bool greater = one.op == Op::kGreater || one.op == Op::kGreaterEqual;
  const bool from_below = greater == (one.operands[0].op == Op::kVariable);
  const double room = (limit(other).as_number() - limit(one).as_number()) * (from_below ? 1 : -1);
  return room < 0 || (room == 0 && (strict(one) || strict(other)));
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
        if (ExcludeEachOther(goal->condition, *action.precondition)) continue;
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

}  // namespace

Diagnostics Lint(const Role& role, const State* start) {
  Diagnostics findings;
  AddUpkeep(role, findings);
  AddIdleGoalKeys(role, findings);
  std::ranges::move(FindingsOnEffects(role), std::back_inserter(findings));
  // Without goals of its own, a role is meant for those that instances and requests bring.
  if (!role.goals.empty()) {
    AddUnreadVariables(role, findings);
    AddUnreadFacts(role, findings);
    AddAimlessActions(role, findings);
  }
  if (start == nullptr) return findings;
  // Likewise, an empty type is meant for the objects that instances bring.
  for (ObjectTypeId type = 0; type < std::ssize(role.vocabulary.types); ++type) {
    if (start->world().ObjectsOf(type).empty()) return findings;
  }
  std::ranges::move(FindingsOnActions(*start), std::back_inserter(findings));
  std::ranges::move(FindingsOnGoals(*start), std::back_inserter(findings));
  std::ranges::move(FindingsOnFinish(*start), std::back_inserter(findings));
  return findings;
}

}  // namespace surefoot
