#include "server/transport/open_calls.h"

#include <chrono>

namespace surefoot::server {

OpenCalls::OpenCalls() : patrol_([this] { Patrol(); }) {}

OpenCalls::~OpenCalls() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  patrol_.join();
}

std::shared_ptr<GrpcCall> OpenCalls::Make(CallKind& kind, CallQueue& queue) {
  std::shared_ptr<GrpcCall> call(new GrpcCall(kind, queue, unsent_, reader_),
                                 [this, &queue](GrpcCall* over) { Destroy(over, queue); });
  const std::lock_guard lock(mutex_);
  calls_.insert(call.get());
  ++undestroyed_[&queue];
  return call;
}

void OpenCalls::WaitForNone(const CallQueue& queue) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return undestroyed_[&queue] == 0; });
  undestroyed_.erase(&queue);
}

void OpenCalls::Destroy(GrpcCall* call, const CallQueue& queue) {
  std::unique_lock lock(mutex_);
  calls_.erase(call);
  lock.unlock();
  delete call;
  lock.lock();
  if (--undestroyed_[&queue] == 0) changed_.notify_all();
}

void OpenCalls::Patrol() {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, std::chrono::seconds(1), [&] { return stopping_; })) {
    for (GrpcCall* call : calls_) call->PassASecond();
  }
}

}  // namespace surefoot::server
