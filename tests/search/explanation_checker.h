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

// For every step: that it helps each goal and later step that it is said to serve. With
// `is_monotone`, also that it serves all that fail without it. That need not be so where more of a
// number is now better and now worse, as under `%`.
void CheckServices(const State& start, const ExplainedPlan& explained, bool is_monotone);

}  // namespace surefoot
