#include "planner/compile/model/role_index.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "planner/expressions/reads.h"

namespace surefoot::search {

RoleIndex::RoleIndex(const Role& role) : role_(role), is_amount_(role.vocabulary.variables.size()) {
  Lists<VariableId> assigned;
  for (const Action& action : role.actions) {
    assigned.Append(VariablesChanged(action));
    std::vector<VariableId> read = VariablesRead(action.cost);
    const auto add = [&read](const std::vector<VariableId>& more) {
      read.insert(read.end(), more.begin(), more.end());
    };
    if (action.precondition) add(VariablesRead(*action.precondition));
    for (const Assignment& assignment : action.postcondition) {
      add(VariablesRead(assignment));
      const std::vector<VariableId> inputs = VariablesRead(assignment.value);
      if (IsNumber(assignment.target.type) &&
          std::ranges::binary_search(inputs, assignment.target.index)) {
        for (VariableId input : inputs) is_amount_[input] = true;
      }
    }
    for (const Assignment& assignment : action.assumes) add(VariablesRead(assignment));
    for (const Assignment& assignment : action.forgets) add(VariablesRead(assignment));
    reads_.Append(read);
  }
  assigners_ = assigned.Inverted<ActionId>(std::ssize(role.vocabulary.variables));
}

std::vector<ActionId> RoleIndex::ActionsBehind(std::span<const Goal> goals) const {
  absl::flat_hash_set<VariableId> variables;
  absl::flat_hash_set<ActionId> actions;
  absl::flat_hash_set<int> invariants;
  std::vector<VariableId> pending;
  const auto want = [&](std::span<const VariableId> read) {
    for (VariableId variable : read) {
      if (variables.insert(variable).second) pending.push_back(variable);
    }
  };
  for (const Goal& goal : goals) want(VariablesRead(goal.condition));
  while (!pending.empty()) {
    const VariableId next = pending.back();
    pending.pop_back();
    for (ActionId action : assigners_[next]) {
      if (!actions.insert(action).second) continue;
      want(reads_[action]);
      for (int invariant : role_.actions[action].invariants) {
        if (invariants.insert(invariant).second) want(VariablesRead(role_.invariants[invariant]));
      }
    }
  }
  std::vector<ActionId> sorted(actions.begin(), actions.end());
  std::ranges::sort(sorted);
  return sorted;
}

}  // namespace surefoot::search
