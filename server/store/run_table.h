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

// However short the retention, request ids and idempotency keys are remembered for this long.
inline constexpr absl::Duration kLeastRequestMemory = absl::Hours(24);

// Part of CommitWrites, which is the way to call it.
void WriteRunRecords(Database& database, int64_t instance, const std::string& run_id,
                     const RunRecords& records, absl::Time now);

// Without its plans and steps.
absl::StatusOr<std::optional<v1::Run>> ReadRunHeader(Database& database, const std::string& id);

struct RunDetail {
  size_t bytes;  // Past so many, plans come empty and steps brief, unless they are in doubt.
  bool final_state = false;
};

// With its plans and finished steps.
absl::StatusOr<std::optional<v1::Run>> ReadRun(Database& database, const std::string& id,
                                               RunDetail detail);
absl::StatusOr<int> CountPlans(Database& database, const std::string& run_id);
absl::StatusOr<std::optional<v1::StepResult>> ReadStep(Database& database,
                                                       const std::string& run_id, int step);

// The id of the instance's run with this request id, or empty.
absl::StatusOr<std::string> FindRunByRequest(Database& database, int64_t instance,
                                             const std::string& request_id);

// Up to `limit` headers, newest first : those older than the run
// `before`, unless that is empty, and of `instance`, unless that is 0.
absl::StatusOr<std::vector<v1::Run>> ListRunHeaders(Database& database, int64_t instance,
                                                    const std::string& before, int64_t limit);

// Deletes up to `limit` runs that have been over for `retention`, and returns how many. It keeps
// a run as long as its instance remembers a doubt of it, or its request id must be remembered.
absl::StatusOr<int64_t> DeleteOldRuns(Database& database, absl::Time now, absl::Duration retention,
                                      int64_t limit);

// In a transaction, and at most once: it takes its locks in the order of the ids, so that servers
// that delete the same runs cannot deadlock.
void EraseRuns(Database& database, std::vector<std::string> ids);

}  // namespace surefoot::server
