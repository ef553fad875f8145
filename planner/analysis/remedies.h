#pragma once

#include <vector>

#include "planner/compile/task/task.h"
#include "planner/search/heuristics/bounds.h"

namespace surefoot::search {

struct Suspects {
  std::vector<Fact> facts;    // Their variables are tried before others, in this order.
  std::vector<Var> symptoms;  // Ascending. The goal's own variables, where its cause lies deeper.
};

// A few changes of one variable, each of which was seen to let the task be solved from `values`.
// External variables come first, and if one will do, nothing is named that actions assign: that
// would falsify the record of their work. The bounds' ranges must cover every variable.
Changes FindRemedies(const Task& task, const Valuation& values, const Bounds& bounds,
                     const Suspects& suspects, const World& world, Budget& budget);

}  // namespace surefoot::search
