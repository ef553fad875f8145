// The store that replicas share.

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/store/database.h"

namespace surefoot::server {

// The first three rise, so that a frozen replica is ended before those that wait for it give up,
// and a wait for a lock is not taken for a frozen database.
struct PostgresTimeouts {
  // A replica that waits for a frozen one then keeps its own lease.
  static PostgresTimeouts Within(absl::Duration lease);

  absl::Duration frozen_replica;  // Silent in the middle of a transaction.
  absl::Duration lock;
  absl::Duration answer;

  absl::Duration role_change = absl::Minutes(2);  // Replaces `answer` under the exclusive lock.
  absl::Duration migration = absl::Minutes(10);   // Replaces `answer` and `lock`.
};

// Connects to a `postgres://` URL, or says why not. A connection that is lost later is made again
// in the background, and calls fail at once in the meantime. No error shows the password.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url,
                                                       const PostgresTimeouts& timeouts);

// As `postgres://USER@HOST:PORT/DATABASE`, with only those parts that the URL has.
std::string DescribePostgresUrl(const std::string& url);

}  // namespace surefoot::server
