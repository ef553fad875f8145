#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "server/instances/context.h"
#include "server/runs/offer.h"
#include "server/store/status_table.h"

namespace surefoot::server {

// The instances of one role that are due for one errand, oldest first. The store's index is the
// queue, and this is a window on its front: a hint, which an offering checks. While the window
// holds the whole queue, new arrivals join it without a read. For the loop's tasks.
class DueQueue : public std::enable_shared_from_this<DueQueue> {
 public:
  // `changed` is called from a task of its own when Front may have more to give.
  DueQueue(const ServerContext& context, std::string role, Errand errand,
           std::function<void()> changed);
  ~DueQueue() { context_.loop.Cancel(timer_); }

  // The instance is due, or will be.
  void Note(const std::string& name, absl::Time due);
  // The store may hold some that the window lacks.
  void Invalidate() { stale_ = true; }
  // A worker has got one. Without that, a long queue is not read again until it is invalidated,
  // since the same instances would come.
  void NoteProgress() { progressed_ = true; }

  // Null if there is none now. `in_hand` is how many due instances may be with workers already.
  const DueInstance* Front(size_t in_hand);
  DueInstance Pop();

 private:
  void Push(DueInstance instance);
  void Read(size_t in_hand);
  void WakeAt(absl::Time time);

  const ServerContext& context_;
  const std::string role_;
  const Errand errand_;
  const std::function<void()> changed_;

  std::deque<DueInstance> window_;
  absl::flat_hash_set<std::string> names_;  // In the window.
  bool stale_ = true;
  bool reading_ = false;
  bool longer_ = false;  // The last read left some behind.
  bool progressed_ = false;
  EventLoop::Timer timer_;
  absl::Time timer_time_ = absl::InfiniteFuture();
};

}  // namespace surefoot::server
