// Decides which goals a plan is to reach, and finds the steps that reach them.
//
// All goals are tried together first. Failing that, each is kept, in order of rank, if some plan
// reaches it along with those kept before it. The plan is optimised once, at the end.

#pragma once

#include <cstdint>
#include <vector>

#include "planner/search/plan.h"
#include "planner/search/rules/request.h"

namespace surefoot::search {

// The goals by rank, each with the verdict that an empty plan would have if nothing else were
// possible: kAlreadyHolds, kUnknown, or else kLimitReached.
std::vector<GoalVerdict> RankGoals(const std::vector<Goal>& goals, const State& state);

// Returns the steps, in an order that works. Sets `plan.optimal`, and the verdict of each ranked
// goal that is given up. A kept goal that does not hold now becomes kPlanned.
CallSequence KeepGoals(const Request& request, int64_t optimizing_effort, Budget& budget,
                       Plan& plan);

// The calls, in ascending order, that assign something on which the goal depends.
std::vector<CallId> CallsAffecting(const Request& request, int goal);

}  // namespace surefoot::search
