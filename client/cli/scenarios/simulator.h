#pragma once

#include "client/cli/scenarios/case_driver.h"

namespace surefoot::cli {

// Runs cases in this process, on a simulated clock. It stands in for the server's store, timers and
// streams. What to do next is decided by planner/runs, as it is in the server.
class Simulator : public CaseDriver {
 public:
  absl::StatusOr<v1::Plan> Plan(const Scenario& scenario, const Case& test) override;
  absl::StatusOr<RunRecord> Run(const Scenario& scenario, const Case& test) override;
};

}  // namespace surefoot::cli
