// What can be said of a role without planning, for tools that check or draw one.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/semantics/state.h"

namespace surefoot {

struct DeadAction {
  ActionId action = 0;
  // A condition that it needs and that can never hold. Empty if none can be named.
  std::string condition;
  bool is_invariant = false;  // The condition is an invariant, which it would always break.
};

// Actions that are proven never to run from `state`, so long as only steps change it. Others may
// be dead too. The error is RESOURCE_EXHAUSTED, for a role too large to compile.
absl::StatusOr<std::vector<DeadAction>> FindDeadActions(const State& state);

// Actions that assign nothing on which any of the role's goals depends, even indirectly.
std::vector<ActionId> FindAimlessActions(const Role& role);

struct UpkeepFinding {
  // Whether the action would be planned for the goal while the goal holds.
  bool applies = false;
  // Both are single bounds on one variable, so its author probably meant it to.
  bool narrowly_missed = false;
  std::string why_not;  // A phrase such as "it assigns more than `health`".
};

// For a goal and an action that `fulfills` it.
UpkeepFinding FindUpkeep(const Role& role, int goal, ActionId action);

}  // namespace surefoot
