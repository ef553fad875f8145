// The one place where what happens to instances and runs becomes metrics and log lines. It hears of
// a change only once that is stored, so a decision that lost a race is never counted.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "planner/runs/run.h"
#include "server/telemetry/metrics.h"

namespace surefoot::server {

struct EndedRun {
  std::string id;
  std::string trace_id;
  v1::RunMode mode = v1::RUN_MODE_UNSPECIFIED;
  Ending ending;
  bool recovered = false;  // It was ended from its records, and not by the server that drove it.
};

// What one operation did to an instance.
struct Activity {
  const std::string& instance;
  const std::string& role;
  std::span<const v1::StepResult> steps;
  const std::optional<EndedRun>& ended;  // Also a run that changed nothing, and was not stored.
};

// For the main loop.
class Observer {
 public:
  explicit Observer(Metrics& metrics) : metrics_(metrics) {}

  // After each attempt at a group commit.
  void OnCommit(size_t writes, absl::Duration time, const absl::Status& status);
  void OnActivity(const Activity& activity);

 private:
  Metrics& metrics_;
};

}  // namespace surefoot::server
