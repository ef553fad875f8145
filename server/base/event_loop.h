#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/time/time.h"
#include "server/base/runtime.h"

namespace surefoot::server {

class EventLoops;

// Runs tasks one at a time, in the order posted, so what only its tasks touch needs no lock.
// Post is for any thread. Timers are for its own tasks, or for before the threads start.
class EventLoop {
 public:
  using Task = absl::AnyInvocable<void()>;
  using Timer = std::pair<absl::Duration, uint64_t>;  // The default value is no timer.

  // How much runs before the loop's thread sees to what the tasks have posted to other loops.
  enum class Round : uint8_t {
    kAllPosted,  // For short tasks.
    kOneTask,    // For tasks that block.
  };

  // Whether its rounds are mostly over so soon that other such loops had better wait for them.
  enum class Turns : uint8_t { kTaken, kNotTaken };

  EventLoop(EventLoops& group, Round round, Turns turns)
      : group_(group), round_(round), takes_turns_(turns == Turns::kTaken) {}

  void Post(Task task);

  Timer After(absl::Duration delay, Task task);
  // Does nothing if the timer has fired.
  void Cancel(const Timer& timer) { timers_.erase(timer); }

  // Runs one round: posted tasks, then the timers that are due. Returns whether there were any.
  // A test calls this in place of starting threads.
  bool RunRound();

 private:
  friend class EventLoops;

  absl::Duration next_timer() const {
    return timers_.empty() ? absl::InfiniteDuration() : timers_.begin()->first.first;
  }

  EventLoops& group_;
  const Round round_;
  const bool takes_turns_;
  std::map<Timer, Task> timers_;
  uint64_t timers_made_ = 0;
  std::deque<Task> this_round_;

  // Under the group's lock.
  std::deque<Task> posted_;
  bool running_ = false;
  // When its round began; or else when it was first passed over for another loop, if it was.
  absl::Duration since_ = absl::InfiniteDuration();
};

// Event loops that share their threads.
//
// There is a thread for each loop, so no loop waits long for another. But any thread runs any loop,
// and one that ends a round goes on with a loop that the round gave work to. A lone step thus
// passes from the main loop to the store's and back on one thread: to wake another would cost more
// than the step does.
//
// Loops that take turns stay on one thread under load too, and so in one core's cache. A second
// thread comes in only once one of them has run or waited for a few milliseconds.
class EventLoops {
 public:
  explicit EventLoops(const Runtime& runtime) : runtime_(runtime) {}
  ~EventLoops() { Stop(); }

  // For before the threads start.
  EventLoop& Add(EventLoop::Round round, EventLoop::Turns turns = EventLoop::Turns::kNotTaken) {
    return loops_.emplace_back(*this, round, turns);
  }
  std::deque<EventLoop>& all() { return loops_; }

  void Start();
  // Waits until no posted task is left. Timers no longer fire.
  void Stop();

 private:
  friend class EventLoop;

  struct Runner {
    std::thread thread;
    std::condition_variable wake;
    bool woken = false;
    absl::Duration alarm;  // When it wakes by itself.
  };

  void RunLoops(Runner& self);

  // These require the lock.
  absl::Duration DueTime(const EventLoop& loop) const;
  EventLoop* FindDue(absl::Duration now);
  void BeginRound(EventLoop& loop, absl::Duration now);
  absl::Duration NextDueTime() const;
  bool IsWatched(absl::Duration time) const;
  bool NeedsAnotherRunner(absl::Duration now);
  Runner* TakeSleeper();
  void Sleep(Runner& self, std::unique_lock<std::mutex>& lock, absl::Duration now);

  const Runtime& runtime_;
  std::mutex mutex_;
  std::deque<Runner> runners_;
  std::vector<Runner*> sleepers_;  // The last to fall asleep wakes first: its caches are warm.
  bool stopping_ = false;
  std::deque<EventLoop> loops_;
};

}  // namespace surefoot::server
