#include "server/rpc/call_queue.h"

#include <optional>

namespace surefoot::server {
namespace {

// The loop hears of new tasks after this many events at the latest.
constexpr int kMostEventsInARow = 256;
// From this many on there is work for two threads, and one wake-up serves it all.
constexpr int kEventsWorthAWakeUp = 8;

thread_local const CallQueue* polled_queue = nullptr;

}  // namespace

CallQueue::~CallQueue() {
  queue_->Shutdown();
  if (thread_.joinable()) thread_.join();
  Poll(nullptr);  // A queue must be drained even if the server never started.
}

void CallQueue::Start(EventLoop* loop) {
  thread_ = std::thread([this, loop] { Poll(loop); });
}

bool CallQueue::IsOwnThread() const { return polled_queue == this; }

void CallQueue::Post(Completion& work) {
  const std::lock_guard lock(mutex_);
  posted_.push_back(&work);
  if (posted_.size() > 1) return;
  alarm_.Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), static_cast<Completion*>(this));
}

void CallQueue::Poll(EventLoop* loop) {
  polled_queue = this;
  std::optional<EventLoop::Assistant> assistant;
  if (loop != nullptr) assistant.emplace(*loop);
  while (CompleteNext(gpr_inf_future(GPR_CLOCK_MONOTONIC))) {
    while (assistant && assistant->has_posted()) {
      // What has arrived meanwhile joins the round, and so shares its commit.
      int events = 0;
      while (events < kMostEventsInARow && CompleteNext(gpr_time_0(GPR_CLOCK_MONOTONIC))) ++events;
      if (events < kEventsWorthAWakeUp) {
        assistant->RunPosted();
      } else {
        assistant->HandOver();
      }
    }
  }
  polled_queue = nullptr;
}

// False at the deadline, or once the queue is shut down and empty.
bool CallQueue::CompleteNext(gpr_timespec deadline) {
  void* tag = nullptr;
  bool ok = false;
  if (queue_->AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
  static_cast<Completion*>(tag)->Complete(ok);
  return true;
}

void CallQueue::Complete(bool /*ok*/) {
  {
    const std::lock_guard lock(mutex_);
    taken_.swap(posted_);
  }
  for (Completion* work : taken_) work->Complete(true);
  taken_.clear();
}

}  // namespace surefoot::server
