#pragma once

#include <cstddef>

#include "absl/functional/any_invocable.h"

namespace surefoot::server {

// Runs tasks from a bounded queue, away from the caller. Thread-safe.
class Executor {
 public:
  virtual ~Executor() = default;

  // Drops the task, and returns false, if the queue is full.
  virtual bool TrySubmit(absl::AnyInvocable<void()> task) = 0;
  virtual size_t queued() const = 0;
  // No task is queued or running.
  virtual bool idle() const = 0;
};

}  // namespace surefoot::server
