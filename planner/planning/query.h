// What a caller asks of the planner.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "planner/planning/goal_parts.h"
#include "planner/planning/plan.h"
#include "planner/search/strategy.h"
#include "planner/semantics/world.h"

namespace surefoot {

// A call that must wait before it is made again.
struct Cooldown {
  Call call;
  double seconds = 0;  // What is left of the wait. It is added to the call's cost.

  bool operator==(const Cooldown&) const = default;
};

struct PlanQuery {
  Strategy strategy = Strategy::kAuto;
  int64_t effort = 0;                              // 0 means the strategy's default.
  std::shared_ptr<const std::vector<Goal>> goals;  // Null means the role's.
  std::vector<Call> excluded;                      // Calls that the plan must not use.

  // The rest comes from an instance's memory.
  std::vector<ActionId> suspended;  // Actions that the plan must not use.
  std::vector<GoalPart> undone;     // What the instance's own steps undid as planned.
  Changes pending;                  // What pending steps will assign. The plan counts on it.
  std::vector<Slot> awaited;        // What pending steps will find out. The plan may assume it.
  std::vector<Cooldown> cooldowns;
};

}  // namespace surefoot
