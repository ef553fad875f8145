#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"

namespace surefoot::client {

// A time that never goes back.
absl::Duration Uptime();

// False if it was stopped.
bool Sleep(absl::Duration pause, const std::stop_token& stop);

// A flag that any thread may raise, for one that waits.
class Signal {
 public:
  void Raise();
  // Lowers it. False if the time ran out first, or if it was stopped.
  bool Take(absl::Duration timeout, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool raised_ = false;
};

// An infinite time becomes a very long one.
google::protobuf::Duration ToMessage(absl::Duration duration);

// Pauses that double, with jitter so that a fleet of agents drifts apart.
class Backoff {
 public:
  // Zero the first time, and after a try that worked for a while: another replica may answer.
  absl::Duration Next(bool worked = false);

 private:
  absl::Duration next_;
};

// A stop that follows either of two others.
class EitherStop {
 public:
  EitherStop(const std::stop_token& first, const std::stop_token& second)
      : first_(first, [this] { Request(); }), second_(second, [this] { Request(); }) {}

  void Request() { source_.request_stop(); }
  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> first_;
  std::stop_callback<std::function<void()>> second_;
};

}  // namespace surefoot::client
