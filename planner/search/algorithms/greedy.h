// Greedy best-first search, which is after any plan, and soon.
//
// It is lazy: a state is evaluated only when taken from a queue, where it waits under its
// parent's estimates. Several queues take turns, so that none can lead it astray for long: by
// the length of the relaxed plan, by the landmarks that remain, and by whether the state has
// anything new. Each has a twin that holds only the relaxed plan's own first steps, and these
// are favoured after every advance. A lookahead leaps as far as the relaxed plan will carry.

#pragma once

#include "planner/base/budget.h"
#include "planner/search/algorithms/result.h"

namespace surefoot::search {

// Given the effort, it finds a plan or proves that there is none. The result's cost is not set.
Result Greedy(const Task& task, const Word* start, Budget& budget);

}  // namespace surefoot::search
