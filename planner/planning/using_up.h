// Which calls use up, for good, something on which a goal depends.
//
// A write uses nothing up if it hinders none of the goal's needs, or if what it takes can be had
// back by calls that themselves use nothing up. Whether those can be made is judged in the
// relaxation, in which nothing is ever undone.

#pragma once

#include <vector>

#include "planner/planning/request.h"

namespace surefoot::search {

// In ascending order. Where telling would take too long, or the budget is interrupted, every call
// that hinders the goal counts.
std::vector<CallId> CallsUsingUp(const Request& request, int goal, Budget& budget);

}  // namespace surefoot::search
