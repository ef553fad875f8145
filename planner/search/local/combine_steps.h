#pragma once

#include "planner/base/budget.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

// Where two steps of a valid plan only add to numbers, and together come to nothing or to what
// one operator does, puts that in their place if it is cheaper. A greedy search zigzags, and
// neither a zig nor its zag can be left out alone. The work is not charged, and is at most
// proportional to the steps.
void CombineSteps(const Task& task, const Word* start, Budget& budget, Steps& steps);

}  // namespace surefoot::search
