// What a caller asks of the planner.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "planner/planning/plan.h"
#include "planner/search/strategy.h"
#include "planner/semantics/world.h"

namespace surefoot {

struct PlanQuery {
  Strategy strategy = Strategy::kAuto;
  int64_t effort = 0;                              // 0 means the strategy's default.
  std::shared_ptr<const std::vector<Goal>> goals;  // Null means the role's.
  std::vector<Call> excluded;                      // Calls that the plan must not use.
};

}  // namespace surefoot
