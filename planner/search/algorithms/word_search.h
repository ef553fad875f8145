// The cheapest plan for a WordTask, in well under a microsecond and with no memory but the stack.
//
// It chains backward from the goal to find landmarks, as LM-cut does, but only once and with
// sets as words. Then it runs A*, where a state's estimate is the value of the landmarks that
// the way to it has not used. Usually the landmarks come to exactly the least cost, and the
// search walks straight to the goal.

#pragma once

#include "planner/base/budget.h"
#include "planner/search/result.h"

namespace surefoot::search {

// Stops, leaving the task to the general searches, after a few dozen states.
void SearchWords(const WordTask& task, Word start, Budget& budget, Result& result);

}  // namespace surefoot::search
