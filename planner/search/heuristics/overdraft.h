// Proves that goals which compete for something cannot all have enough of it, without trying
// every way to share it out.
//
// A supply is a number that moves only one way, within a bound, or a fact that steps use up and
// none restores. If each operator is given what it takes of a supply as its cost, LM-cut gives
// an amount that every plan must take.

#pragma once

#include "planner/base/budget.h"
#include "planner/search/heuristics/bounds.h"

namespace surefoot::search {

// Whether every plan would take more of some supply than there is. False if the budget ends first.
bool IsOverdrawn(const Task& task, const Word* start, const Bounds& bounds, Budget& budget);

}  // namespace surefoot::search
