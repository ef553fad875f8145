// Plans in two parts: first the cheapest steps for the critical goals, and then, from the state
// that those leave, the steps for all the goals.

#pragma once

#include <cstdint>

#include "planner/planning/plan.h"
#include "planner/planning/request.h"
#include "planner/search/solver.h"

namespace surefoot::search {

struct TwoParts {
  CallSequence calls;
  size_t critical = 0;  // How many of the calls make up the first part.
};

// As KeepGoals. A critical goal that is half done waits for the second part.
TwoParts PlanCriticalFirst(const Request& request, int64_t usual_effort, Ambition ambition,
                           Budget& budget, Plan& plan);

}  // namespace surefoot::search
