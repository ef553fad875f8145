// Lists of runs.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/store/columns.h"
#include "server/store/database.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::server {

// What the column runs.failure holds, so that one mask selects any set of failures.
inline int64_t FailureBit(v1::Failure failure) { return int64_t{1} << failure; }

// What is left empty lets every run pass.
struct RunFilter {
  std::optional<InstanceId> instance;
  std::string role;
  std::vector<v1::Failure> failures;
  TimeSpan start;
};

// Up to `limit` headers, newest first: those older than the run `before`, unless that is empty.
absl::StatusOr<std::vector<v1::Run>> ListRunHeaders(Database& database, const RunFilter& filter,
                                                    const std::string& before, int64_t limit);

}  // namespace surefoot::server
