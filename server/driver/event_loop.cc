#include "server/driver/event_loop.h"

#include <algorithm>

namespace surefoot::server {

namespace {

thread_local EventLoop::Assistant* this_threads_assistant = nullptr;

}  // namespace

EventLoop::Assistant::Assistant(EventLoop& loop) : loop_(loop) { this_threads_assistant = this; }

EventLoop::Assistant::~Assistant() {
  this_threads_assistant = nullptr;
  if (has_posted_) HandOver();
}

void EventLoop::Assistant::HandOver() {
  has_posted_ = false;
  {
    const std::lock_guard lock(loop_.mutex_);
    loop_.summoned_ = true;
  }
  loop_.wake_.notify_one();
}

void EventLoop::Assistant::RunPosted() {
  std::unique_lock lock(loop_.mutex_);
  if (loop_.in_round_ || loop_.summoned_) {
    lock.unlock();
    return HandOver();
  }
  has_posted_ = false;
  loop_.in_round_ = true;
  loop_.taken_.swap(loop_.posted_);
  lock.unlock();
  loop_.RunTaken();
  lock.lock();
  loop_.in_round_ = false;
  if (loop_.summoned_ || loop_.FirstTimer() < loop_.wake_time_) {
    lock.unlock();
    HandOver();
  }
}

void EventLoop::Post(Task task) {
  Assistant* const assistant = this_threads_assistant;
  const bool assisted = assistant != nullptr && &assistant->loop_ == this;
  {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(task));
    summoned_ |= !assisted;
  }
  if (assisted) {
    assistant->has_posted_ = true;
  } else {
    wake_.notify_one();
  }
}

EventLoop::Timer EventLoop::After(absl::Duration delay, Task task) {
  constexpr absl::Duration kCentury = absl::Hours(24 * 365 * 100);  // Keeps the sum in range.
  const Timer timer(clock_() + absl::ToChronoNanoseconds(std::min(delay, kCentury)),
                    ++timers_made_);
  timers_.emplace(timer, std::move(task));
  return timer;
}

void EventLoop::Run() {
  std::unique_lock lock(mutex_);
  while (!stopped_ || in_round_ || !posted_.empty()) {
    if (!stopped_) wake_.wait_until(lock, wake_time_, [&] { return summoned_ || stopped_; });
    summoned_ = true;  // So that an assistant who is in a round says when it is done.
    wake_.wait(lock, [&] { return !in_round_; });
    in_round_ = true;
    lock.unlock();
    RunReady();
    lock.lock();
    in_round_ = false;
    wake_time_ = FirstTimer();
  }
}

void EventLoop::Stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  wake_.notify_one();
}

bool EventLoop::RunReady() {
  // Read first, so that an answer that came in time goes before its time-out, however late we are.
  const Instant now = clock_();
  {
    const std::lock_guard lock(mutex_);
    taken_.swap(posted_);
    summoned_ = false;
  }
  bool ran = !taken_.empty();
  RunTaken();

  while (!timers_.empty() && timers_.begin()->first.first <= now) {
    Task task = std::move(timers_.begin()->second);
    timers_.erase(timers_.begin());
    task();
    ran = true;
  }
  return ran;
}

void EventLoop::RunTaken() {
  for (Task& task : taken_) std::exchange(task, nullptr)();
  taken_.clear();
}

EventLoop::Instant EventLoop::FirstTimer() const {
  return timers_.empty() ? Instant::max() : timers_.begin()->first.first;
}

}  // namespace surefoot::server
