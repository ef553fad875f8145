#include "server/base/event_loop.h"

#include <algorithm>

#include "server/base/wake_batch.h"

namespace surefoot::server {
namespace {

// The group that the calling thread runs loops for, if any.
thread_local const EventLoops* own_group = nullptr;

constexpr absl::Duration kLongestTurn = absl::Milliseconds(2);

}  // namespace

void EventLoop::Post(Task task) {
  EventLoops::Runner* sleeper = nullptr;
  {
    const std::lock_guard lock(group_.mutex_);
    posted_.push_back(std::move(task));
    // One of the group's own threads finds the task when its round ends.
    const bool is_news = !running_ && posted_.size() == 1 && own_group != &group_;
    if (is_news && !group_.IsWatched(group_.DueTime(*this))) sleeper = group_.TakeSleeper();
  }
  if (sleeper != nullptr) WakeBatch::Wake(sleeper->wake);
}

EventLoop::Timer EventLoop::After(absl::Duration delay, Task task) {
  const Timer timer(group_.runtime_.Uptime() + delay, ++timers_made_);
  timers_.emplace(timer, std::move(task));
  return timer;
}

bool EventLoop::RunRound() {
  // Read first, so that an answer that came in time goes before its time-out, however late we are.
  const absl::Duration now = group_.runtime_.Uptime();
  {
    const std::lock_guard lock(group_.mutex_);
    if (round_ == Round::kAllPosted) {
      this_round_.swap(posted_);
    } else if (!posted_.empty()) {
      this_round_.push_back(std::move(posted_.front()));
      posted_.pop_front();
    }
  }
  const WakeBatch batch;
  bool ran = !this_round_.empty();
  for (Task& task : this_round_) std::exchange(task, nullptr)();
  this_round_.clear();

  while (next_timer() <= now) {
    Task task = std::move(timers_.begin()->second);
    timers_.erase(timers_.begin());
    task();
    ran = true;
  }
  return ran;
}

void EventLoops::Start() {
  const std::lock_guard lock(mutex_);
  stopping_ = false;
  while (runners_.size() < loops_.size()) runners_.emplace_back();
  for (Runner& runner : runners_) runner.thread = std::thread([&] { RunLoops(runner); });
}

void EventLoops::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    while (Runner* sleeper = TakeSleeper()) sleeper->wake.notify_one();
  }
  for (Runner& runner : runners_) {
    if (runner.thread.joinable()) runner.thread.join();
  }
}

void EventLoops::RunLoops(Runner& self) {
  own_group = this;
  std::unique_lock lock(mutex_);
  while (true) {
    const absl::Duration now = runtime_.Uptime();
    EventLoop* const loop = FindDue(now);
    if (loop == nullptr) {
      if (stopping_) return;  // A thread that is still in a round takes over what that posts.
      Sleep(self, lock, now);
      continue;
    }
    BeginRound(*loop, now);
    Runner* const helper = NeedsAnotherRunner(now) ? TakeSleeper() : nullptr;
    lock.unlock();
    if (helper != nullptr) helper->wake.notify_one();
    loop->RunRound();
    lock.lock();
    loop->running_ = false;
    loop->since_ = absl::InfiniteDuration();
  }
}

// When a thread should begin the loop's next round, as things stand.
absl::Duration EventLoops::DueTime(const EventLoop& loop) const {
  if (loop.running_ || (stopping_ && loop.posted_.empty())) return absl::InfiniteDuration();
  const absl::Duration wanted =
      loop.posted_.empty() ? loop.next_timer() : -absl::InfiniteDuration();
  if (!loop.takes_turns_) return wanted;
  absl::Duration turn_began = absl::InfiniteDuration();
  for (const EventLoop& other : loops_) {
    if (other.running_ && other.takes_turns_) turn_began = std::min(turn_began, other.since_);
  }
  if (turn_began == absl::InfiniteDuration()) return wanted;
  return std::max(wanted, std::min(turn_began, loop.since_) + kLongestTurn);
}

// Loops that were added later come first: they block, which leaves the processor to the others.
EventLoop* EventLoops::FindDue(absl::Duration now) {
  EventLoop* last = nullptr;
  for (EventLoop& loop : loops_) {
    if (DueTime(loop) <= now) last = &loop;
  }
  return last;
}

void EventLoops::BeginRound(EventLoop& loop, absl::Duration now) {
  for (EventLoop& other : loops_) {
    if (DueTime(other) <= now) other.since_ = std::min(other.since_, now);
  }
  loop.running_ = true;
  loop.since_ = now;
}

absl::Duration EventLoops::NextDueTime() const {
  absl::Duration next = absl::InfiniteDuration();
  for (const EventLoop& loop : loops_) next = std::min(next, DueTime(loop));
  return next;
}

// Whether some sleeper wakes by itself by then.
bool EventLoops::IsWatched(absl::Duration time) const {
  return std::ranges::any_of(sleepers_, [&](const Runner* one) { return one->alarm <= time; });
}

bool EventLoops::NeedsAnotherRunner(absl::Duration now) {
  const absl::Duration next = NextDueTime();
  return next <= now || !IsWatched(next);
}

EventLoops::Runner* EventLoops::TakeSleeper() {
  if (sleepers_.empty()) return nullptr;
  Runner* const sleeper = sleepers_.back();
  sleepers_.pop_back();
  sleeper->woken = true;
  return sleeper;
}

void EventLoops::Sleep(Runner& self, std::unique_lock<std::mutex>& lock, absl::Duration now) {
  constexpr absl::Duration kLongest = absl::Hours(1);  // Keeps the clock's sum in range.
  const absl::Duration next = NextDueTime();
  const bool watched = next == absl::InfiniteDuration() || IsWatched(next);
  self.alarm = watched ? absl::InfiniteDuration() : next;
  self.woken = false;
  sleepers_.push_back(&self);
  const auto woken = [&] { return self.woken; };
  if (watched) return self.wake.wait(lock, woken);
  const auto time = absl::ToChronoNanoseconds(std::min(next - now, kLongest));
  if (!self.wake.wait_for(lock, time, woken)) std::erase(sleepers_, &self);
}

}  // namespace surefoot::server
