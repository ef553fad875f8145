#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace surefoot::server {

// What a completion queue's tags point to.
class Completion {
 public:
  virtual ~Completion() = default;
  virtual void Complete(bool ok) = 0;
};

// A completion queue with its thread. Other threads hand their work to that one rather than call
// gRPC themselves: gRPC's state then stays in one core's cache, and the loop makes no socket calls.
class CallQueue final : private Completion {
 public:
  explicit CallQueue(std::unique_ptr<grpc::ServerCompletionQueue> queue)
      : queue_(std::move(queue)) {}
  // Nothing may use the queue any more.
  ~CallQueue() override;

  void Start();
  grpc::ServerCompletionQueue& get() { return *queue_; }
  bool IsOwnThread() const;

  // For any thread: has the queue's thread complete `work`, once the caller's WakeBatch ends.
  void Post(Completion& work);

 private:
  void Poll();
  bool CompleteNext(gpr_timespec deadline);
  void Complete(bool ok) override;

  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::thread thread_;
  std::vector<Completion*> taken_;

  std::mutex mutex_;
  std::vector<Completion*> posted_;
  grpc::Alarm alarm_;  // Set, or about to be, whenever `posted_` is not empty.
};

}  // namespace surefoot::server
