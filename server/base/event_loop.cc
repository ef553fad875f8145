#include "server/base/event_loop.h"

#include <algorithm>

#include "server/base/wake_batch.h"

namespace surefoot::server {

void EventLoop::Post(Task task) {
  {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(task));
  }
  WakeBatch::Wake(wake_);
}

EventLoop::Timer EventLoop::After(absl::Duration delay, Task task) {
  constexpr absl::Duration kCentury = absl::Hours(24 * 365 * 100);  // Keeps the sum in range.
  const Timer timer(clock_() + absl::ToChronoNanoseconds(std::min(delay, kCentury)),
                    ++timers_made_);
  timers_.emplace(timer, std::move(task));
  return timer;
}

void EventLoop::Run() {
  while (true) {
    RunReady();
    std::unique_lock lock(mutex_);
    if (stopped_ && posted_.empty()) return;
    const auto has_work = [&] { return stopped_ || !posted_.empty(); };
    if (timers_.empty()) {
      wake_.wait(lock, has_work);
    } else {
      wake_.wait_until(lock, timers_.begin()->first.first, has_work);
    }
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
    running_.swap(posted_);
  }
  const WakeBatch batch;
  bool ran = !running_.empty();
  for (Task& task : running_) std::exchange(task, nullptr)();
  running_.clear();

  while (!timers_.empty() && timers_.begin()->first.first <= now) {
    Task task = std::move(timers_.begin()->second);
    timers_.erase(timers_.begin());
    task();
    ran = true;
  }
  return ran;
}

}  // namespace surefoot::server
