// Decides which goals a plan is to reach, and finds the steps that reach them.
//
// All goals are tried together first. Failing that, each is kept, in order of rank, if some plan
// reaches it along with those kept before it. The plan is optimised once, at the end.

#pragma once

#include <cstdint>

#include "planner/planning/plan.h"
#include "planner/planning/request.h"

namespace surefoot::search {

// Returns the steps, in an order that works. Sets `plan.optimal`, and the verdict of each ranked
// goal that is given up. A kept goal that does not hold now becomes kPlanned.
CallSequence KeepGoals(const Request& request, int64_t optimizing_effort, Budget& budget,
                       Plan& plan);

}  // namespace surefoot::search
