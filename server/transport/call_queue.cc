#include "server/transport/call_queue.h"

#include "server/base/wake_batch.h"

namespace surefoot::server {
namespace {

// The loop hears of new tasks after this many events at the latest.
constexpr int kMostEventsInARow = 256;

thread_local const CallQueue* polled_queue = nullptr;

}  // namespace

CallQueue::~CallQueue() {
  queue_->Shutdown();
  if (thread_.joinable()) thread_.join();
  Poll();  // A queue must be drained even if the server never started.
}

void CallQueue::Start() {
  thread_ = std::thread([this] { Poll(); });
}

bool CallQueue::IsOwnThread() const { return polled_queue == this; }

void CallQueue::Post(Completion& work) {
  {
    const std::lock_guard lock(mutex_);
    posted_.push_back(&work);
    if (posted_.size() > 1) return;
  }
  WakeBatch::WakeBy([this] {
    const std::lock_guard lock(mutex_);
    alarm_.Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), static_cast<Completion*>(this));
  });
}

void CallQueue::Poll() {
  polled_queue = this;
  for (bool open = true; open;) {
    const WakeBatch batch;
    open = CompleteNext(gpr_inf_future(GPR_CLOCK_MONOTONIC));
    // What has arrived meanwhile joins the loop's next round, and so shares its commit.
    for (int i = 0; i < kMostEventsInARow && !batch.empty(); ++i) {
      if (!CompleteNext(gpr_time_0(GPR_CLOCK_MONOTONIC))) break;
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
