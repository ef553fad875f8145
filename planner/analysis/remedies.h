#pragma once

#include <span>

#include "planner/compile/task/task.h"
#include "planner/search/heuristics/bounds.h"

namespace surefoot::search {

// A few changes of one variable, each of which was seen to let the task be solved from `values`.
// The variables of the `suspects` are tried first. The bounds' ranges must cover every variable.
Changes FindRemedies(const Task& task, const Valuation& values, const Bounds& bounds,
                     std::span<const Fact> suspects, const World& world, Budget& budget);

}  // namespace surefoot::search
