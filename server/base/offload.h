#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "server/base/event_loop.h"
#include "server/base/runtime.h"

namespace surefoot::server {

// Work is light if it takes a millisecond or so at most, which the loop's other callers can bear.
enum class Weight : uint8_t { kLight, kHeavy };

inline Weight HeavyIf(bool heavy) { return heavy ? Weight::kHeavy : Weight::kLight; }

// Keeps heavy work off the main loop.
class Offload {
 public:
  Offload(Runtime& runtime, EventLoop& loop)
      : loop_(loop), workers_(runtime.StartWorkers(kThreads, SIZE_MAX, kNiceness)) {}

  // For the loop. Light work runs at once, and heavy work on a worker, which also destroys it.
  // Either way, `done` then gets its result on the loop.
  template <typename Work, typename Done>
  void Run(Weight weight, Work work, Done done) {
    if (weight == Weight::kLight) return done(work());
    Start([this, work = std::move(work), done = std::move(done)]() mutable {
      loop_.Post([done = std::move(done), result = work()]() mutable { done(std::move(result)); });
    });
  }

  // For any thread. The queue has no limit of its own: each task belongs to a call that is open.
  void Start(EventLoop::Task task) { workers_->TrySubmit(std::move(task)); }

  bool idle() const { return workers_->idle(); }

 private:
  // Each may hold several copies of the largest request, so they are few.
  static constexpr int kThreads = 2;
  // Below the loop and the transport, and above hard searches.
  static constexpr int kNiceness = 10;

  EventLoop& loop_;
  const std::unique_ptr<Executor> workers_;
};

}  // namespace surefoot::server
