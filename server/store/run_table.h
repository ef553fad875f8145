// The history of runs.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/runs/effects.h"
#include "server/store/database.h"

namespace surefoot::server {

// Part of CommitWrites, which is the way to call it.
void WriteRunRecords(Database& database, int64_t instance, const std::string& run_id,
                     const RunRecords& records, absl::Time now);

// Without its plans and steps.
absl::StatusOr<std::optional<v1::Run>> ReadRunHeader(Database& database, const std::string& id);
// With its plans and finished steps.
absl::StatusOr<std::optional<v1::Run>> ReadRun(Database& database, const std::string& id);
absl::StatusOr<std::optional<v1::StepResult>> ReadStep(Database& database,
                                                       const std::string& run_id, int step);

// The id of the instance's run with this request id, or empty.
absl::StatusOr<std::string> FindRunByRequest(Database& database, int64_t instance,
                                             const std::string& request_id);

// Up to `limit` headers, newest first and without final states: those older than the run
// `before`, unless that is empty, and of `instance`, unless that is 0.
absl::StatusOr<std::vector<v1::Run>> ListRunHeaders(Database& database, int64_t instance,
                                                    const std::string& before, int64_t limit);

// Deletes up to `limit` runs that have been over for `retention`, and returns how many. It keeps
// runs with a step in doubt and, for 24 hours at least, runs with a request id.
absl::StatusOr<int64_t> DeleteOldRuns(Database& database, absl::Time now, absl::Duration retention,
                                      int64_t limit);

}  // namespace surefoot::server
