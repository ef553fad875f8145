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
// the loop's tasks, or for its owner while none runs.
class EventLoop {
 public:
  using Task = absl::AnyInvocable<void()>;
  using Instant = std::chrono::steady_clock::time_point;
  using Timer = std::pair<Instant, uint64_t>;  // The default value is no timer.

  // Waking the loop's thread costs more than most tasks do. While a thread has an assistant, its
  // posts wake nobody: before it sleeps, it must run them itself or hand them over.
  class Assistant {
   public:
    explicit Assistant(EventLoop& loop);
    Assistant(const Assistant&) = delete;
    Assistant& operator=(const Assistant&) = delete;
    ~Assistant();

    // Whether this thread has posted since it last called one of the two below.
    bool has_posted() const { return has_posted_; }
    void HandOver();
    // Hands over instead if the loop is busy, or if other threads' tasks are waiting: those, like
    // timers, may take long.
    void RunPosted();

   private:
    friend class EventLoop;

    EventLoop& loop_;
    bool has_posted_ = false;
  };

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
  void RunTaken();
  Instant FirstTimer() const;

  std::function<Instant()> clock_;
  std::map<Timer, Task> timers_;
  uint64_t timers_made_ = 0;
  std::vector<Task> taken_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Task> posted_;
  bool in_round_ = false;  // Some thread is running tasks.
  bool summoned_ = true;   // The next round is for the loop's own thread.
  Instant wake_time_;      // That thread sleeps no longer than this.
  bool stopped_ = false;
};

}  // namespace surefoot::server
