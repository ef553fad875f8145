// A*: finds the cheapest plan, or proves that there is none.
//
// Estimates are lazy. A new state gets one that follows from its parent's landmarks at no cost,
// and is evaluated properly only if it reaches the front of the queue, as most never do.
// Nor is a state even stored while that first estimate puts it behind its parent.

#pragma once

#include "planner/base/budget.h"
#include "planner/search/algorithms/result.h"
#include "planner/search/heuristics/lm_cut.h"
#include "planner/search/heuristics/range.h"

namespace surefoot::search {

struct AStarOptions {
  LmCut* heuristic = nullptr;  // Without one the search is blind: quickest where states are few.
  double bound = kInfinity;    // Only plans that cost less are considered.
  // Above 1, estimates count for more. A plan comes sooner, but is not proven cheapest.
  double weight = 1;
};

Result AStar(const Task& task, const Word* start, const AStarOptions& options, Budget& budget);

}  // namespace surefoot::search
