#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "server/base/executor.h"

namespace surefoot::server {

// Threads that take tasks from a bounded queue. Thread-safe.
class WorkerPool final : public Executor {
 public:
  // The threads run at `niceness` less priority than the rest of the process.
  WorkerPool(int threads, size_t capacity, int niceness);
  // Waits for the tasks that are queued or running.
  ~WorkerPool() override;

  bool TrySubmit(absl::AnyInvocable<void()> task) override;
  size_t queued() const override;
  bool idle() const override;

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
