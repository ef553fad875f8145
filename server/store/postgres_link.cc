#include "server/store/postgres_link.h"

#include <algorithm>

namespace surefoot::server {

absl::StatusOr<Session*> PostgresLink::Get(bool wait) {
  constexpr Clock::duration kLongestWait = std::chrono::milliseconds(100);
  constexpr Clock::duration kLeastBackOff = std::chrono::milliseconds(50);
  constexpr Clock::duration kMostBackOff = std::chrono::seconds(1);

  if (current_.ok()) {
    if ((*current_)->broken().ok()) return current_->get();
    current_ = absl::Status((*current_)->broken());
    back_off_ = {};
  }
  if (!attempt_.valid()) {
    if (Clock::now() < attempt_time_) return current_.status();
    attempt_time_ = Clock::now();
    attempt_ = std::async(std::launch::async, connect_);
  }
  const Clock::time_point until = wait ? attempt_time_ + kLongestWait : attempt_time_;
  if (attempt_.wait_until(until) != std::future_status::ready) return current_.status();

  current_ = attempt_.get();
  back_off_ = std::clamp(2 * back_off_, kLeastBackOff, kMostBackOff);
  attempt_time_ = Clock::now() + back_off_;
  if (!current_.ok()) return current_.status();
  replaced_ = true;
  return current_->get();
}

}  // namespace surefoot::server
