#include "server/rpc/call_queue.h"

namespace surefoot::server {
namespace {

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
  const std::lock_guard lock(mutex_);
  posted_.push_back(&work);
  if (posted_.size() > 1) return;
  alarm_.Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), static_cast<Completion*>(this));
}

void CallQueue::Poll() {
  polled_queue = this;
  void* tag = nullptr;
  bool ok = false;
  while (queue_->Next(&tag, &ok)) static_cast<Completion*>(tag)->Complete(ok);
  polled_queue = nullptr;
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
