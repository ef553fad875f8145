#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "server/store/postgres_session.h"

namespace surefoot::server {

// Keeps a connection, and replaces it when it breaks. Connecting can wait long for a name server
// or a frozen host, so it has a thread of its own.
class PostgresLink {
 public:
  using Connected = absl::StatusOr<std::unique_ptr<Session>>;

  PostgresLink(std::unique_ptr<Session> first, std::function<Connected()> connect)
      : connect_(std::move(connect)), current_(std::move(first)) {}

  // The connection, valid until the next call; or why there is none. With `wait`, an attempt that
  // has only just begun gets a moment to succeed.
  absl::StatusOr<Session*> Get(bool wait);

  // Whether the connection was replaced since the last call.
  bool TakeReplaced() { return std::exchange(replaced_, false); }

 private:
  using Clock = std::chrono::steady_clock;

  const std::function<Connected()> connect_;
  Connected current_;
  std::future<Connected> attempt_;  // Its destructor waits for the thread.
  Clock::time_point attempt_time_;  // Of the one under way, or else of the next.
  Clock::duration back_off_{};
  bool replaced_ = false;
};

}  // namespace surefoot::server
