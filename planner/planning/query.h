// What a caller asks of the planner.

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "planner/planning/goal_parts.h"
#include "planner/planning/plan.h"
#include "planner/search/strategy.h"
#include "planner/semantics/goals.h"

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
  int max_goals = 0;                               // Of those that do not hold. 0 means all.

  // The rest comes from an instance's memory.
  std::vector<ActionId> suspended;  // Actions that the plan must not use.
  std::vector<GoalPart> undone;     // What the instance's own steps undid as planned.
  Changes pending;                  // What pending steps will assign. The plan counts on it.
  std::vector<Slot> awaited;        // What pending steps will find out. The plan may assume it.
  std::vector<Cooldown> cooldowns;
  std::vector<std::string>
      committed;                   // Ground goals that are active whatever their `when`. Sorted.
  std::vector<ObjectId> troubled;  // Their goals come last among their equals. Sorted.

  bool IsCommittedTo(const Goal& goal) const {
    return goal.when && std::ranges::binary_search(committed, goal.name);
  }
};

inline const std::vector<Goal>& GoalsOf(const PlanQuery& query, const World& world) {
  return query.goals ? *query.goals : world.role().goals;
}

// The same query, but for ground goals.
inline PlanQuery WithGroundGoals(PlanQuery query, const World& world) {
  const std::vector<Goal>& goals = GoalsOf(query, world);
  if (AreGround(goals)) return query;
  query.goals = std::make_shared<const std::vector<Goal>>(GroundGoals(goals, world));
  return query;
}

}  // namespace surefoot
