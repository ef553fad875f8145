#pragma once

#include <span>
#include <vector>

#include "planner/compile/compiled_role.h"
#include "planner/planning/plan.h"

namespace surefoot::search {

// What one step of a plan is for. Both lists are ascending.
struct Service {
  absl::InlinedVector<int, 4> goals;  // Positions in Plan::goals.
  absl::InlinedVector<int, 4> steps;  // Later ones that it helps.
};

// By step, for a plan from `start`. It works back from the last, and if that takes too long, or the
// search is cancelled, the steps that it has not come to serve nothing.
std::vector<Service> FindServices(const CompiledRole& compiled, const Valuation& start,
                                  const Plan& plan, Budget& budget);

}  // namespace surefoot::search
