#include "planner/analysis/effect_findings.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "planner/analysis/finding.h"

namespace surefoot {
namespace {

class EffectChecker {
 public:
  explicit EffectChecker(const Role& role) : role_(role) {
    for (const Action& action : role.actions) {
      for (const VariableId id : VariablesAssigned(action.forgets)) forgotten_.insert(id);
    }
  }

  Diagnostics Check() && {
    for (ActionId id = 0; id < std::ssize(role_.actions); ++id) {
      const Action& action = role_.actions[id];
      const std::string path = ItemPath("actions", id);
      CheckObserving(action, path);
      CheckWaiting(action, path);
      CheckOrder(action, path);
    }
    return std::move(findings_);
  }

 private:
  const Variable& VariableOf(VariableId id) const { return role_.vocabulary.variables[id]; }

  void CheckObserving(const Action& action, const std::string& path) {
    const std::vector<VariableId> observed = VariablesAssigned(action.observes);
    const auto stays_known = [&](VariableId id) {
      return VariableOf(id).initial.known() && !forgotten_.contains(id);
    };
    if (observed.empty() || !std::ranges::all_of(observed, stays_known)) return;
    findings_.push_back(Finding(
        v1::SEVERITY_WARNING, path + ".observes",
        Quoted(action.name) + " is planned only while something that it observes is unknown, but " +
            Quoted(VariableOf(observed.front()).name) + " starts known",
        "give the variable a `type` and no initial value, or have an action forget it"));
  }

  void CheckWaiting(const Action& action, const std::string& path) {
    std::vector<VariableId> awaited = VariablesAssigned(action.postcondition);
    std::ranges::copy(VariablesAssigned(action.observes), std::back_inserter(awaited));
    const auto external =
        std::ranges::find_if(awaited, [&](VariableId id) { return VariableOf(id).external; });
    if (action.within == absl::ZeroDuration() && external != awaited.end()) {
      findings_.push_back(
          Finding(v1::SEVERITY_NOTE, path,
                  Quoted(action.name) + " does not wait for " + Quoted(VariableOf(*external).name) +
                      ", which is external, so its body cannot report it",
                  "unless that is set before the body returns, give the action `within`"));
    }
    if (action.within > absl::ZeroDuration() && awaited.empty()) {
      findings_.push_back(Finding(v1::SEVERITY_WARNING, path + ".within",
                                  Quoted(action.name) + " has nothing to wait for",
                                  "`within` is for what an action assigns or observes"));
    }
    if (action.backoff > absl::ZeroDuration() && action.max_attempts == 1) {
      findings_.push_back(Finding(
          v1::SEVERITY_NOTE, path + ".backoff",
          Quoted(action.name) + " has a backoff, but a worker gives it up at its first miss",
          "raise its `max_attempts`"));
    }
  }

  // A postcondition looks like statements that run in turn.
  void CheckOrder(const Action& action, const std::string& path) {
    std::set<VariableId> assigned;
    for (const Assignment& assignment : action.postcondition) {
      for (const VariableId read : VariablesRead(assignment)) {
        if (read == assignment.target.index || !assigned.contains(read)) continue;
        const std::string name = Quoted(VariableOf(read).name);
        findings_.push_back(Finding(v1::SEVERITY_NOTE, path + ".postcondition",
                                    "the assignment to " +
                                        Quoted(VariableOf(assignment.target.index).name) +
                                        " reads " + name + " as it was before the step",
                                    "if that is meant, write it before the assignment to " + name));
        return;
      }
      if (assignment.target.operands.empty()) assigned.insert(assignment.target.index);
    }
  }

  const Role& role_;
  std::set<VariableId> forgotten_;
  Diagnostics findings_;
};

}  // namespace

Diagnostics FindingsOnEffects(const Role& role) { return EffectChecker(role).Check(); }

}  // namespace surefoot
