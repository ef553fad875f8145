#pragma once

#include <vector>

#include "client/cli/invocation.h"
#include "client/cli/reports.pb.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot::cli {

// The role as seen from `state`, with `plan` and what blocks its other goals marked.
Graph BuildGraph(const State& state, const std::vector<Goal>& goals, const v1::Plan& plan,
                 GraphDetail detail);

}  // namespace surefoot::cli
