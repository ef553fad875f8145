#pragma once

#include "absl/status/statusor.h"
#include "planner/planning/planner.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot {

struct ExplainedPlan {
  Plan plan;
  // The same steps and goals in the same order, with names and reasons. The caller has the
  // clock, and fills in `stats.search_time`.
  v1::Plan message;
};

// Plans, and says what each step serves and why each goal got its verdict. A very large plan
// lacks some of that: see DetailAllowance. The errors are those of Planner::MakePlan.
absl::StatusOr<ExplainedPlan> PlanAndExplain(const Planner& planner, const State& state,
                                             const PlanQuery& query = {},
                                             const SearchLimits& limits = {});

// The query that a request's options ask for. The error is INVALID_ARGUMENT.
absl::StatusOr<PlanQuery> ReadPlanOptions(const v1::PlanOptions& options, const World& world);

}  // namespace surefoot
