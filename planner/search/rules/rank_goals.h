#pragma once

#include <vector>

#include "planner/roles/state.h"
#include "planner/search/plan.h"

namespace surefoot::search {

// The goals by rank, each with the verdict that an empty plan would have if nothing else were
// possible: kAlreadyHolds, kUnknown, or else kLimitReached.
std::vector<GoalVerdict> RankGoals(const std::vector<Goal>& goals, const State& state);

}  // namespace surefoot::search
