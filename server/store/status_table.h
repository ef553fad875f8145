// Instances' standings, and what is found by them: work that is due, lists and counts.
//
// A live run hides its instance's standing, and does not change it until it ends.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "planner/runs/standing.h"
#include "server/store/columns.h"
#include "server/store/database.h"

// What StandingFrom expects, of the statuses `s`.
#define STANDING_COLUMNS                                                                      \
  "s.code, s.since, s.until_time, s.due, s.role_version, s.setbacks, s.visits, s.cancelled, " \
  "s.fenced, s.pauses, s.record "

namespace surefoot::server {

StandingPtr StandingFrom(const Row& row, int first_column, MessageReader& reader);

// Part of CommitWrites, which is the way to call it.
void WriteStanding(Database& database, InstanceId instance, const std::string& role,
                   const Standing& standing);

struct DueInstance {
  std::string name;
  absl::Time due;
};

struct DueInstances {
  std::vector<DueInstance> oldest;           // In order.
  absl::Time next = absl::InfiniteFuture();  // When the first that is not yet due will be.
};

// Up to `limit` of the role's instances that have one of the codes, no live run, and are due.
absl::StatusOr<DueInstances> FindDue(Database& database, const std::string& role,
                                     std::span<const v1::StatusCode> codes, absl::Time now,
                                     int64_t limit);

// A place in the order of lists by status.
struct StatusKey {
  v1::StatusCode code = v1::STATUS_CODE_UNSPECIFIED;
  std::string role;
  int64_t since = 0;  // In milliseconds.
  InstanceId instance{};

  auto operator<=>(const StatusKey&) const = default;
};

struct StatusFilter {
  std::string role;                   // Empty for all.
  std::vector<v1::StatusCode> codes;  // Sorted.
  TimeSpan since;
};

struct ListedInstance {
  StatusKey key;
  std::string name;
};

// In order, up to `limit` of those that come after `after`.
absl::StatusOr<std::vector<ListedInstance>> ListByStatus(Database& database,
                                                         const StatusFilter& filter,
                                                         const StatusKey& after, int64_t limit);

struct StatusCount {
  std::string role;
  v1::StatusCode code = v1::STATUS_CODE_UNSPECIFIED;
  int64_t count = 0;
  absl::Time oldest = absl::InfiniteFuture();  // Only of those that are READY.
};

// Goes through a whole index.
absl::StatusOr<std::vector<StatusCount>> CountByStatus(Database& database);

// Up to `limit` instances that have been FINISHED for their role's retention, or else `retention`.
absl::StatusOr<std::vector<std::string>> FindExpired(Database& database, absl::Time now,
                                                     absl::Duration retention, int64_t limit);

// These two store a portion of what CurrentStanding derives, so that the indexes show it. They
// change no revision, since a copy in memory means the same with or without them.
absl::StatusOr<Progress> WakeByTimers(Database& database, absl::Time now);
absl::StatusOr<Progress> WakeByNewRoles(Database& database);

}  // namespace surefoot::server
