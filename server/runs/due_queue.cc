#include "server/runs/due_queue.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace surefoot::server {
namespace {

constexpr size_t kReadAtOnce = 256;
constexpr size_t kMostArrivals = 1'024;

std::vector<v1::StatusCode> CodesFor(Errand errand) {
  if (errand == Errand::kResolveDoubt) return {v1::STATUS_CODE_IN_DOUBT};
  return {v1::STATUS_CODE_READY, v1::STATUS_CODE_WAITING};
}

}  // namespace

DueQueue::DueQueue(const ServerContext& context, std::string role, Errand errand,
                   std::function<void()> changed)
    : context_(context), role_(std::move(role)), errand_(errand), changed_(std::move(changed)) {}

void DueQueue::Note(const std::string& name, absl::Time due) {
  if (due > context_.runtime.Now()) return WakeAt(due);
  // It must not get ahead of older ones that only the store has.
  if (stale_ || reading_ || longer_ || window_.size() >= kMostArrivals) return Invalidate();
  Push({name, due});
}

const DueInstance* DueQueue::Front(size_t in_hand) {
  if (!window_.empty()) return &window_.front();
  if (!reading_ && (stale_ || (longer_ && progressed_))) Read(in_hand);
  return nullptr;
}

DueInstance DueQueue::Pop() {
  DueInstance front = std::move(window_.front());
  window_.pop_front();
  names_.erase(front.name);
  return front;
}

void DueQueue::Push(DueInstance instance) {
  if (names_.insert(instance.name).second) window_.push_back(std::move(instance));
}

// The read has to pass over those that are in hand, so it takes at least as many new ones.
void DueQueue::Read(size_t in_hand) {
  const auto limit = static_cast<int64_t>(in_hand + std::max(in_hand, kReadAtOnce));
  reading_ = true;
  stale_ = longer_ = progressed_ = false;
  context_.store.Run(
      Lane::kRead,
      [role = role_, codes = CodesFor(errand_), now = context_.runtime.Now(),
       limit](Database& database) { return FindDue(database, role, codes, now, limit); },
      [weak = weak_from_this(), limit](absl::StatusOr<DueInstances> found) {
        const std::shared_ptr<DueQueue> self = weak.lock();
        if (!self) return;
        self->reading_ = false;
        if (!found.ok()) return;  // It is invalidated every second.
        self->longer_ = std::ssize(found->oldest) == limit;
        for (DueInstance& instance : found->oldest) self->Push(std::move(instance));
        self->WakeAt(found->next);
        self->changed_();
      });
}

void DueQueue::WakeAt(absl::Time time) {
  if (time >= timer_time_) return;
  context_.loop.Cancel(timer_);
  timer_time_ = time;
  timer_ = context_.loop.After(time - context_.runtime.Now(), [this] {
    timer_time_ = absl::InfiniteFuture();
    Invalidate();
    changed_();
  });
}

}  // namespace surefoot::server
