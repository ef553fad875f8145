// What a caller asks of the planner.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "planner/roles/world.h"
#include "planner/search/plan.h"

namespace surefoot {

enum class Strategy : uint8_t { kAuto, kOptimal, kFast, kBackwardChaining };

struct PlanQuery {
  Strategy strategy = Strategy::kAuto;
  int64_t effort = 0;                              // 0 means the strategy's default.
  std::shared_ptr<const std::vector<Goal>> goals;  // Null means the role's.
  std::vector<Call> excluded;                      // Calls that the plan must not use.
};

struct SearchLimits {
  size_t memory_bytes = size_t{512} << 20;
  // Asked several times a millisecond, with the states expanded so far. An answer other than
  // kNone ends the search. The planner has no clock: deadlines and cancellation come in here.
  std::function<Limit(int64_t expanded)> interrupt;
};

}  // namespace surefoot
