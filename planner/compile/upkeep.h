// The one pattern under which an action is planned for a goal that holds already:
//
//   goal:   health > 0
//   action: precondition health <= 50, postcondition health = 100, fulfills that goal

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/base/lists.h"
#include "planner/compile/model/model.h"
#include "planner/semantics/state.h"

namespace surefoot::search {

// The first part of the pattern that a goal and an action miss, if any.
enum class UpkeepFit : uint8_t {
  kFits,
  kGoalIsNoBound,          // The goal is not one variable compared with a constant.
  kHasParameters,          // The action has some.
  kPreconditionIsNoBound,  // It is not that variable compared with a constant.
  kSameSide,               // Both bound the variable from below, or both from above.
  kAssignsOthers,          // The action does not assign just that variable.
  kVariableIsShared,       // Another goal reads it.
};

// Whether the action `fulfills` the goal is not looked at.
UpkeepFit MatchUpkeep(std::span<const Goal> goals, int goal, const Action& action);

// Whether, for a goal and an action that fit, the action applies in `state` and would move the
// variable away from the goal's bound.
bool TopsUp(const Goal& goal, const Call& call, const State& state);

// For each goal, the positions among `calls` of those that fulfil it and fit.
Lists<CallId> FindUpkeepCalls(const Role& role, std::span<const Goal> goals,
                              std::span<const Call> calls);

}  // namespace surefoot::search
