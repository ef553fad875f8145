// The history of runs.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "planner/runs/records.h"
#include "server/store/database.h"

namespace surefoot::server {

// However short the retention, request ids and idempotency keys are remembered for this long.
inline constexpr absl::Duration kLeastRequestMemory = absl::Hours(24);

// A run's records, ready to store. Its plan and final state may be large, so they are serialized
// here and not while other writes wait.
class RunWrite {
 public:
  RunWrite(std::string run_id, RunRecords&& records);

  // A large final state is stored in parts, which count only once Write has stored the first. So
  // the others can go ahead of the commit, each in a transaction of its own.
  bool has_parts_to_send_ahead() const { return parts_sent_ < later_parts_.size(); }
  absl::StatusOr<Progress> SendPartAhead(Database& database) const;

  // Part of CommitWrites, which is the way to call it.
  void Write(Database& database, InstanceId instance, absl::Time now,
             std::optional<absl::Duration> retention) const;

  // Without the plan and the final state.
  const RunRecords& records() const { return records_; }
  size_t bytes() const;

 private:
  struct Entry {
    int64_t kind = 0;
    int64_t number = 0;
    std::string record;
  };

  void WriteEntry(Database& database, const Entry& entry) const;

  std::string run_id_;
  RunRecords records_;
  std::vector<Entry> entries_;
  std::vector<Entry> later_parts_;
  mutable size_t parts_sent_ = 0;
};

// Without its plans and steps. The runs of a deleted instance are not found.
absl::StatusOr<std::optional<v1::Run>> ReadRunHeader(Database& database, const std::string& id);

// Reads a run with its plans and finished steps, in portions.
class RunReader {
 public:
  struct Detail {
    size_t bytes = 0;  // Past so many, plans come empty and steps brief, unless they are in doubt.
    bool final_state = false;
  };

  RunReader(std::string id, Detail detail) : id_(std::move(id)), detail_(detail) {}

  // After an error it may be called again.
  absl::StatusOr<Progress> ReadMore(Database& database);

  // Absent if there is no such run.
  std::optional<v1::Run>& run() { return run_; }

 private:
  absl::Status ReadHeaderAndPlans(Database& database);
  absl::StatusOr<Progress> ReadSteps(Database& database);
  absl::StatusOr<Progress> ReadFinalState(Database& database);

  std::string id_;
  Detail detail_;
  std::optional<v1::Run> run_;
  bool has_all_steps_ = false;
  int64_t parts_left_ = 0;  // Of the final state, once its first is read.
  size_t bytes_ = 0;
};

absl::StatusOr<int> CountPlans(Database& database, const std::string& run_id);
absl::StatusOr<std::optional<v1::StepResult>> ReadStep(Database& database,
                                                       const std::string& run_id, int step);

// The id of the instance's run with this request id, if there is one.
absl::StatusOr<std::optional<std::string>> FindRunByRequest(Database& database, InstanceId instance,
                                                            const std::string& request_id);

// Deletes a portion of the runs that have been over for their own retention, or else `retention`.
// It keeps a run as long as its instance remembers a doubt of it, or its request id must be
// remembered.
absl::StatusOr<Progress> DeleteOldRuns(Database& database, absl::Time now,
                                       absl::Duration retention);
// Deletes a portion of a deleted instance's runs.
absl::StatusOr<Progress> DeleteRunsOf(Database& database, InstanceId instance);

}  // namespace surefoot::server
