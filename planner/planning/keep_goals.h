// Decides which goals a plan is to reach, and finds the steps that reach them.
//
// It works in rounds of growing effort. Each tries all the goals together, and failing that takes
// them one at a time. The best round so far stands, so a time limit leaves a plan for the goals
// that were easy. More than the usual effort adds rounds, and makes the last usual one no
// smaller. Where `each` has made many goals there is one round, which takes them in batches.

#pragma once

#include <cstdint>

#include "planner/planning/plan.h"
#include "planner/planning/request.h"
#include "planner/search/solver.h"

namespace surefoot::search {

// Returns the steps, in an order that works. Sets `plan.optimal`, and the verdict of each ranked
// goal that is given up. A kept goal that does not hold now becomes kPlanned.
CallSequence KeepGoals(const Request& request, int64_t usual_effort, Ambition ambition,
                       Budget& budget, Plan& plan);

}  // namespace surefoot::search
