// A*: finds the cheapest plan, or proves that there is none.
//
// Estimates are lazy. A new state gets one that follows from its parent's landmarks at no cost,
// and is evaluated properly only if it reaches the front of the queue, as most never do.

#pragma once

#include "planner/search/algorithms/result.h"
#include "planner/search/budget.h"
#include "planner/search/heuristics/lm_cut.h"
#include "planner/search/heuristics/range.h"

namespace surefoot::search {

// Considers only plans that cost less than `bound`. With no `heuristic` the search is blind,
// which is quickest where there are few states.
Result AStar(const Task& task, const Word* start, LmCut* heuristic, Budget& budget,
             double bound = kInfinity);

}  // namespace surefoot::search
