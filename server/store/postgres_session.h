// Making a connection, and the settings that the store's guarantees rest on.

#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/postgres.h"
#include "server/store/postgres_pipeline.h"

namespace surefoot::server {

// Refuses a URL that libpq cannot read, or could read so that a part of the password became a
// host, port or database, which errors show.
absl::Status CheckPostgresUrl(const std::string& url);

// Refuses a pooler that passes a session from one client to another. It sets nothing on the way.
absl::Status CheckPooler(const std::string& url);

struct SessionSettings {
  std::string url;
  PostgresTimeouts timeouts;
  bool listens = false;  // On the session's channel.
  int32_t identity = 0;
};

// A connection with its settings made.
//
// A commit that waits for a synchronous standby is hidden from other sessions. But it comes into
// view, though a failover would lose it, if its session is ended or the primary restarts. So each
// session is enrolled in the table `surefoot_sessions`, under a key on which it holds a lock. A row
// whose lock is free marks a session that has ended. Whoever finds one after a read must enrol
// again before using what was read: that commit waits until the standby has all earlier ones.
class Session final : public Pipeline {
 public:
  // Waits for the connection. An earlier session with the same identity is ended first, so that
  // nothing which was sent on it can still commit.
  static absl::StatusOr<std::unique_ptr<Session>> Start(const SessionSettings& settings);
  using Pipeline::Pipeline;

  // Deployments in other schemas of the database have other locks and channels.
  int64_t transaction_lock() const;
  const std::string& channel() const { return channel_; }
  int64_t process() const { return process_; }

  // These are for outside a transaction.
  absl::Status CreateTableOfSessions(absl::Duration patience);
  // Also forgets the sessions that have ended.
  absl::Status Enrol(absl::Duration patience);
  bool enrolled() const { return enrolled_; }
  // Like Sync and TakeRows. If the session is enrolled, OK means that the rows are durable.
  absl::Status SyncDurably(absl::Duration patience, absl::FunctionRef<void(const Row&)> visit);

 private:
  absl::Status Survey(const PostgresTimeouts& timeouts);

  int64_t key_ = 0;
  int64_t schema_ = 0;  // Its oid.
  int64_t process_ = 0;
  std::string channel_;
  bool enrolled_ = false;
};

}  // namespace surefoot::server
