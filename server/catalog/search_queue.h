#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/time/time.h"

namespace surefoot::server {

// Searches that wait for one of a few threads, oldest first. A `Job` points to something with a
// `deadline`. Thread-safe.
template <typename Job>
class SearchQueue {
 public:
  enum class Admission : uint8_t { kFull, kWaiting, kNeedsThread };

  SearchQueue(int threads, size_t capacity) : free_threads_(threads), capacity_(capacity) {}

  // After kNeedsThread, the caller starts a thread that calls Pop until it gives nothing.
  Admission Push(Job job) {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= capacity_) return Admission::kFull;
    first_deadline_ = std::min(first_deadline_.load(), absl::ToUnixMicros(job->deadline));
    jobs_.push_back(std::move(job));
    if (free_threads_ == 0) return Admission::kWaiting;
    --free_threads_;
    return Admission::kNeedsThread;
  }

  std::optional<Job> Pop() {
    const std::lock_guard lock(mutex_);
    if (jobs_.empty()) {
      ++free_threads_;
      return std::nullopt;
    }
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  // Whether some job's deadline may have passed. It takes no lock.
  bool MayHaveOverdue(absl::Time now) const { return absl::ToUnixMicros(now) >= first_deadline_; }

  template <typename Predicate>
  std::vector<Job> TakeIf(Predicate chosen) {
    std::vector<Job> taken;
    int64_t first_deadline = INT64_MAX;
    const std::lock_guard lock(mutex_);
    for (auto job = jobs_.begin(); job != jobs_.end();) {
      if (chosen(*job)) {
        taken.push_back(std::move(*job));
        job = jobs_.erase(job);
      } else {
        first_deadline = std::min(first_deadline, absl::ToUnixMicros((*job++)->deadline));
      }
    }
    first_deadline_ = first_deadline;
    return taken;
  }

  size_t size() const {
    const std::lock_guard lock(mutex_);
    return jobs_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::list<Job> jobs_;
  int free_threads_;
  const size_t capacity_;
  std::atomic<int64_t> first_deadline_ = INT64_MAX;  // Never later than the earliest.
};

}  // namespace surefoot::server
