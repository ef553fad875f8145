#pragma once

#include <libpq-fe.h>

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "server/store/database.h"

namespace surefoot::server {

// Owns what a libpq function returned.
template <typename T, auto Free>
using Pq = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

// One connection in libpq's pipeline mode: statements are queued, and then share a round trip.
// Each is prepared at its first use, and parameters and results are binary.
class Pipeline {
 public:
  // `connection` is open, and this makes it non-blocking.
  explicit Pipeline(Pq<PGconn, PQfinish> connection);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // If not null, `changed` is set by Sync.
  void Queue(const char* sql, SqlValues values = {}, int64_t* changed = nullptr);

  // For a statement that is not worth preparing.
  void QueueOnce(const std::string& sql);

  // For a statement whose rows are wanted.
  void QueueQuery(const char* sql, SqlValues values);

  // Whether it is time to Sync. libpq takes quadratic time over a long backlog.
  bool full() const { return queued_bytes_ > kFullBytes; }

  // Runs the queued statements up to the first error. The connection is broken if the database
  // takes nothing and says nothing for `patience`.
  absl::Status Sync(absl::Duration patience);

  // After a Sync that succeeded: the rows of its queries, in order.
  void TakeRows(absl::FunctionRef<void(const Row&)> visit);

  // The payloads that other sessions have sent to channels that this one listens on. Does not wait.
  std::vector<std::string> TakeNotifications(int64_t own_process);

  // Why the connection is of no more use, or OK.
  const absl::Status& broken() const { return broken_; }
  // Whether the last Sync gave up waiting for a lock.
  bool lock_timed_out() const { return lock_timed_out_; }

 private:
  static constexpr size_t kFullBytes = 256 << 10;

  // A result still to come.
  struct Awaited {
    const char* preparing = nullptr;
    int64_t* changed = nullptr;
    bool keeps_rows = false;
  };

  bool AwaitResult(absl::Duration patience);
  absl::Status Accept(const Awaited& awaited, Pq<PGresult, PQclear> result);
  void Break(absl::string_view cause);
  void BreakUnless(int success);

  Pq<PGconn, PQfinish> connection_;                         // May be null once it is broken.
  absl::flat_hash_map<const void*, std::string> prepared_;  // Names, by the address of their SQL.
  int names_made_ = 0;
  std::vector<Awaited> awaited_;
  size_t queued_bytes_ = 0;
  std::vector<Pq<PGresult, PQclear>> rows_;
  absl::Status broken_;
  bool lock_timed_out_ = false;
};

// A STORE_UNAVAILABLE error, with libpq's message on one line.
absl::Status PostgresError(absl::string_view message);

}  // namespace surefoot::server
