#pragma once

#include "planner/compile/compiler.h"
#include "planner/planning/query.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot::search {

// Fills in the obstacle and the remedies of a goal that is proven unreachable. If the budget
// does not stretch to a better one, the obstacle is that every state was examined.
void ExplainUnreachable(const Compiler& compiler, const State& state, const PlanQuery& query,
                        int goal, Budget& budget, v1::GoalVerdict& out);

}  // namespace surefoot::search
