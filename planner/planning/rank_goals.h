#pragma once

#include <vector>

#include "planner/planning/plan.h"
#include "planner/semantics/state.h"

namespace surefoot::search {

// The goals by rank, each with the verdict that an empty plan would have if nothing else were
// possible: kAlreadyHolds, kUnknown, or else kLimitReached.
std::vector<GoalVerdict> RankGoals(const std::vector<Goal>& goals, const State& state);

}  // namespace surefoot::search
