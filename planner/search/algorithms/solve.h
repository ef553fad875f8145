// The strategies, as sequences of searches.
//
// AUTO and OPTIMAL differ only in their effort, and in how much of it goes to A*. Both begin with
// what costs least to start, and escalate: a search of a few dozen states, the proofs that need no
// search, a short A*, and then greedy search and A* by turns. Proving a plan cheapest is a separate
// step, because only the last of a request's searches needs it.

#pragma once

#include "planner/base/budget.h"
#include "planner/search/algorithms/result.h"
#include "planner/search/strategy.h"

namespace surefoot::search {

// Finds some plan, from which no step can be left out, or proves that there is none.
Result FindPlan(const Task& task, const Word* start, Strategy strategy, Budget& budget);

// Replaces a solved result with the cheapest plan; or with a cheaper one, if that is all that
// the budget allows.
void Optimize(const Task& task, const Word* start, Budget& budget, Result& result);

}  // namespace surefoot::search
