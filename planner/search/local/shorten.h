#pragma once

#include "planner/base/budget.h"
#include "planner/search/result.h"

namespace surefoot::search {

// Leaves out every step that a solved result can do without, along with the steps that then
// no longer apply, unless that makes the plan dearer. Sets its cost. The work is not charged,
// and is cut short only by an interruption, or for a plan of many thousands of steps.
void Shorten(const Task& task, const Word* start, Budget& budget, Result& result);

}  // namespace surefoot::search
