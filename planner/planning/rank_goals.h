#pragma once

#include <vector>

#include "planner/planning/plan.h"
#include "planner/planning/query.h"
#include "planner/semantics/state.h"

namespace surefoot::search {

// The query's goals, which must be ground, by rank. Each has the verdict that an empty plan would
// have if nothing else were possible: kAlreadyHolds, kInactive, kUnknown, or else kLimitReached.
std::vector<GoalVerdict> RankGoals(const PlanQuery& query, const State& state);

}  // namespace surefoot::search
