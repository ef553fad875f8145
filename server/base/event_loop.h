#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/time/time.h"

namespace surefoot::server {

// Runs tasks one at a time, in the order posted. Post and Stop are for any thread; the rest is for
// the thread that runs the loop.
class EventLoop {
 public:
  using Task = absl::AnyInvocable<void()>;
  using Instant = std::chrono::steady_clock::time_point;
  using Timer = std::pair<Instant, uint64_t>;  // The default value is no timer.

  explicit EventLoop(std::function<Instant()> clock = std::chrono::steady_clock::now)
      : clock_(std::move(clock)) {}

  void Post(Task task);

  Timer After(absl::Duration delay, Task task);
  // Does nothing if the timer has fired.
  void Cancel(const Timer& timer) { timers_.erase(timer); }

  // Until Stop was called and no task is left.
  void Run();
  void Stop();

  // Runs the tasks posted so far and the timers that are due. Returns whether there were any.
  bool RunReady();

 private:
  std::function<Instant()> clock_;
  std::map<Timer, Task> timers_;
  uint64_t timers_made_ = 0;
  std::vector<Task> running_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Task> posted_;
  bool stopped_ = false;
};

}  // namespace surefoot::server
