// The parts of goals that an instance's own steps have undone, and that have yet to come back.

#pragma once

#include <span>
#include <vector>

#include "planner/planning/goal_parts.h"
#include "planner/runs/memory.h"

namespace surefoot {

// Adds to `parts` those of the goal that a step's prediction undoes.
void CollectUndone(const Goal& goal, const State& state, const Changes& predicted,
                   std::vector<GoalPart>& parts);

void RememberUndone(std::span<const GoalPart> parts, Memory& memory);
std::vector<GoalPart> UndoneParts(const Memory& memory);

// Forgets the parts that hold again or whose goal is inactive, and will once the unconfirmed
// effects show. It leaves those of a goal that is neither among `goals` nor the role's, as a
// request may have brought it.
void ForgetRestored(std::span<const Goal> goals, const State& state, Memory& memory);

}  // namespace surefoot
