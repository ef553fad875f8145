// The doubts that instances have to remember.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "planner/runs/records.h"
#include "server/store/database.h"

namespace surefoot::server {

// Parts of CommitWrites, which is the way to call them.
void ForgetDoubts(Database& database, InstanceId instance, std::span<const v1::Doubt> doubts);
void WriteDoubts(Database& database, InstanceId instance, const RunRecords& records,
                 absl::Time now);

absl::StatusOr<std::vector<KeptDoubt>> ReadDoubts(Database& database, InstanceId instance);

struct BlockingDoubts {
  int64_t count = 0;
  absl::Time oldest = absl::InfiniteFuture();
};

absl::StatusOr<BlockingDoubts> CountBlockingDoubts(Database& database);

struct OldDoubt {
  std::string instance;
  v1::Doubt doubt;
};

// Up to `limit` doubts that have blocked nothing since `time`: idempotent ones, and resolved ones.
absl::StatusOr<std::vector<OldDoubt>> FindOldDoubts(Database& database, absl::Time time,
                                                    int64_t limit);

}  // namespace surefoot::server
