#pragma once

#include "planner/analysis/explained_plan.h"
#include "planner/planning/reformulation.h"

namespace surefoot {

// Turns a message that explains the reformulated plan into one that explains the request's own.
void Restate(const search::Reformulation& problem, ExplainedPlan& explained);

}  // namespace surefoot
