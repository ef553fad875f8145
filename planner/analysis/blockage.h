// Follows an unreachable goal down through a task's bounds to what stands in its way.

#pragma once

#include <span>
#include <vector>

#include "planner/search/heuristics/bounds.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot::search {

struct Blockage {
  struct Link {
    OperatorId op = kNone;  // What needs the fact. kNone for the goal.
    Fact fact = kNone;
    // If there are any, it needs the fact to hold of the values that these assign.
    std::span<const WriteId> writes;
  };

  v1::ObstacleKind kind = v1::OBSTACLE_KIND_EXHAUSTED;
  std::vector<Link> chain;
  int invariant = kNone;  // Among the model's ground invariants.
  // For a bound: the variable, and its range, which is endless on the side that is not to blame.
  Var variable = kNone;
  Range range;
};

// Requires that `bounds` rule the goal out. Their ranges must cover every variable. `hoped` are the
// bounds with the `external` variables, which ascend, left free. If those admit the goal, the chain
// leads to an external variable, and otherwise to something that none would cure.
Blockage FindBlockage(const Task& task, const Bounds& bounds, const Bounds& hoped,
                      std::span<const Var> external);

// Gives a range to the variables that the task keeps no register for.
void CompleteRanges(const Task& task, const Valuation& values, Bounds& bounds);

}  // namespace surefoot::search
