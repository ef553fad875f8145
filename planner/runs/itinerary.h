// The steps that a run is to take, whether searched for or given.

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/planning/planner.h"
#include "planner/runs/calls.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot {

// A run's request for a plan from its present state.
struct PlanOrder {
  PlanQuery query;
  std::optional<absl::Duration> time_limit;
  // If not null, nothing is searched: these steps are only simulated.
  std::shared_ptr<const std::vector<Call>> steps;
};

struct Itinerary {
  std::vector<Call> steps;
  std::vector<int> ranked_goals;  // For each of `plan.goals`, its position among the run's goals.
  std::vector<int> upkeep_goals;  // The goals that upkeep steps serve.
  v1::Plan plan;

  bool given = false;  // The steps were not searched for.
  // What the plan supposes: of what each step finds out, and of what pending steps will. The first
  // is empty if no step assumes anything.
  std::vector<std::vector<Change>> assumed_by_step;
  std::vector<Change> assumed;
  // What it set out from, with what it counts on, by which a run tells what the plan predicted.
  std::optional<State> origin;
};

// Reads a request's options. `goals` are the instance's, or null for the role's.
absl::StatusOr<PlanOrder> ReadPlanOrder(const v1::PlanOptions& options, const World& world,
                                        std::shared_ptr<const std::vector<Goal>> goals);

// Searches, so it may take long. `limits` must enforce the order's time limit.
absl::StatusOr<Itinerary> MakeItinerary(const Planner& planner, const State& state,
                                        const PlanOrder& order, const SearchLimits& limits);

}  // namespace surefoot
