#include "client/cpp/src/timing.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "absl/random/random.h"

namespace surefoot::client {
namespace {

constexpr absl::Duration kLongestTime = absl::Hours(100 * 365 * 24);

}  // namespace

absl::Duration Uptime() {
  return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

bool Sleep(absl::Duration pause, const std::stop_token& stop) {
  if (pause > absl::ZeroDuration()) Signal().Take(pause, stop);
  return !stop.stop_requested();
}

void Signal::Raise() {
  const std::lock_guard lock(mutex_);
  raised_ = true;
  changed_.notify_one();
}

bool Signal::Take(absl::Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (timeout > absl::ZeroDuration()) {
    changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(std::min(timeout, kLongestTime)),
                      [this] { return raised_; });
  }
  return !stop.stop_requested() && std::exchange(raised_, false);
}

google::protobuf::Duration ToMessage(absl::Duration duration) {
  absl::Duration rest;
  google::protobuf::Duration message;
  message.set_seconds(
      absl::IDivDuration(std::min(duration, kLongestTime), absl::Seconds(1), &rest));
  message.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(rest)));
  return message;
}

absl::Duration Backoff::Next(bool worked) {
  const absl::Duration pause = worked ? absl::ZeroDuration() : next_;
  next_ = std::clamp(2 * pause, absl::Milliseconds(50), absl::Seconds(1));
  return pause * absl::Uniform(absl::BitGen(), 0.8, 1.0);
}

}  // namespace surefoot::client
