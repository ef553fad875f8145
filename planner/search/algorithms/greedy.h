#pragma once

#include "planner/search/algorithms/result.h"
#include "planner/search/budget.h"

namespace surefoot::search {

// Greedy best-first search. Given the effort, it finds a plan or proves that there is none.
// The result's cost is not set.
Result Greedy(const Task& task, const Word* start, Budget& budget);

}  // namespace surefoot::search
