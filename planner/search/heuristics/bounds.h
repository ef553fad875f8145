// An outer limit on all that can happen from a state: the facts that may ever hold, and the range
// of each register. What lies outside is proven impossible, even where the states are endless.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/base/budget.h"
#include "planner/compile/task/task.h"
#include "planner/search/heuristics/range.h"

namespace surefoot::search {

struct Bounds {
  std::vector<bool> may_hold;  // By fact.
  std::vector<bool> may_fire;  // By rule.
  Ranges ranges;               // Meaningful for registers.
};

// The `free` variables may take any value at any time. Nothing if the budget ends first.
std::optional<Bounds> FindBounds(const Task& task, const Word* start, Budget& budget,
                                 std::span<const Var> free = {});

// For each operator, a cost that it never goes below.
std::vector<double> LeastCosts(const Task& task, const Bounds& bounds);

}  // namespace surefoot::search
