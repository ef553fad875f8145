#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/cli/scenarios/scenario.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot::cli {

// What came of a case's runs.
struct RunRecord {
  std::vector<v1::StepResult> rows;  // As they were streamed, so a refused step is among them.
  v1::RunResult result;              // Of the last run, with the instance's final state.

  // Only the simulated clock gives these.
  std::vector<absl::Duration> row_times;  // From the start.
  absl::Duration elapsed;                 // When the last run ended.
  v1::InstanceStatus status;
};

// Somewhere to run cases: on the simulated clock, or on a server.
class CaseDriver {
 public:
  virtual ~CaseDriver() = default;

  virtual absl::StatusOr<v1::Plan> Plan(const Scenario& scenario, const Case& test) = 0;
  virtual absl::StatusOr<RunRecord> Run(const Scenario& scenario, const Case& test) = 0;
};

}  // namespace surefoot::cli
