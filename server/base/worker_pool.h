#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"

namespace surefoot::server {

// Threads that take tasks from a bounded queue. Thread-safe.
class WorkerPool {
 public:
  // The threads run at `niceness` less priority than the rest of the process.
  WorkerPool(int threads, size_t capacity, int niceness);
  // Waits for the tasks that are queued or running.
  ~WorkerPool();

  // Drops the task, and returns false, if the queue is full.
  bool TrySubmit(absl::AnyInvocable<void()> task);
  size_t queued() const;
  // No task is queued or running.
  bool idle() const;

 private:
  void Work(int niceness);

  const size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<absl::AnyInvocable<void()>> queue_;
  int running_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace surefoot::server
