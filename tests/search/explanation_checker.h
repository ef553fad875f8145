// Holds what a plan says against what the role means. It uses nothing from planner/analysis: it
// reads conditions back from their text, and evaluates them in states.

#pragma once

#include <span>

#include "planner/analysis/explained_plan.h"
#include "tests/search/exhaustive.h"

namespace surefoot {

// Each reports what is untrue as a failure of the current test.

// For every goal that is not kept: each link of its chain, its bound, unknowns and remedies.
// `truth` is the search from `start`, without the `excluded` calls.
void CheckObstacles(const State& start, std::span<const Call> excluded, const Exhaustive& truth,
                    const ExplainedPlan& explained);

// For every step: the goals and the later steps that it serves.
void CheckServices(const State& start, const ExplainedPlan& explained);

}  // namespace surefoot
