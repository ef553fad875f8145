#pragma once

#include "absl/status/status.h"
#include "planner/planning/critical_first.h"
#include "planner/planning/plan.h"
#include "planner/planning/request.h"

namespace surefoot::search {

// Makes the calls of `parts` the plan's steps: orders them, adds upkeep, and replays the
// whole against the role itself, which settles the costs and the verdicts of the kept goals.
// The error is INTERNAL: the search and the role disagree.
absl::Status FinishPlan(const Request& request, TwoParts parts, Budget& budget, Plan& plan);

}  // namespace surefoot::search
