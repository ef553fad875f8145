// Regression from the goals. For an unmet condition it picks an action that would establish it,
// makes that action's preconditions the conditions to meet, and so on down to one that applies.
// That step is taken, and the action that wanted it is looked at again.
//
// It backtracks over the choice of condition and of action. It never pursues a condition for the
// sake of that same condition, nor comes twice to one state with the same intentions. It takes
// no step that an unmet condition does not call for, which is why it can miss a plan.

#pragma once

#include "planner/base/budget.h"
#include "planner/search/result.h"

namespace surefoot::search {

// Never proves a task impossible. The result's cost is not set.
Result ChainBackward(const Task& task, const Word* start, Budget& budget);

}  // namespace surefoot::search
