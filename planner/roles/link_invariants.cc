#include "planner/roles/link_invariants.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/reads.h"

namespace surefoot {

void LinkInvariants(Role& role, DiagnosticList& diagnostics) {
  if (role.invariants.empty()) return;
  std::vector<std::vector<ActionId>> writers(role.vocabulary.variables.size());
  for (ActionId action = 0; action < std::ssize(role.actions); ++action) {
    for (const VariableId variable : VariablesAssigned(role.actions[action].postcondition)) {
      writers[variable].push_back(action);
    }
  }
  size_t links = 0;
  for (int invariant = 0; invariant < std::ssize(role.invariants); ++invariant) {
    for (const VariableId variable : VariablesRead(role.invariants[invariant])) {
      links += writers[variable].size();
      if (links > kMaxInvariantLinks) {
        diagnostics.Add("invariants", absl::StrCat("actions assign what invariants read in over ",
                                                   kMaxInvariantLinks, " ways"));
        return;
      }
      for (const ActionId action : writers[variable]) {
        std::vector<int>& linked = role.actions[action].invariants;
        if (linked.empty() || linked.back() != invariant) linked.push_back(invariant);
      }
    }
  }
}

}  // namespace surefoot
