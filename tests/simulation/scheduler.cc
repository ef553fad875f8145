#include "tests/simulation/scheduler.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace surefoot::simulation {

void Scheduler::AddStrand(const void* owner, std::function<bool()> step) {
  strands_.push_back({.step = std::move(step), .owner = owner});
}

void Scheduler::RemoveStrands(const void* owner) {
  std::erase_if(strands_, [&](const Strand& strand) { return strand.owner == owner; });
}

void Scheduler::Hold(const void* owner, absl::Duration time) {
  for (Strand& strand : strands_) {
    if (strand.owner == owner) strand.held_until = std::max(strand.held_until, now_ + time);
  }
}

void Scheduler::After(absl::Duration delay, std::function<void()> task) {
  tasks_.emplace(now_ + delay, std::move(task));
}

void Scheduler::Tick() {
  while (!tasks_.empty() && tasks_.begin()->first <= now_)
    tasks_.extract(tasks_.begin()).mapped()();

  std::vector<Strand*> order;
  for (Strand& strand : strands_) {
    order.push_back(&strand);
    std::swap(order.back(), order[Below(std::ssize(order))]);
  }
  bool busy = false;
  for (Strand* strand : order) {
    if (strand->stepping || strand->held_until > now_) continue;
    strand->stepping = true;
    const bool stepped = strand->step();
    strand->stepping = false;
    busy |= stepped;
    if (stepped && OneIn(20)) {
      const absl::Duration delay = UpTo(absl::Milliseconds(OneIn(20) ? 200 : 10));
      strand->held_until = std::max(strand->held_until, now_ + delay);
    }
  }
  now_ += busy ? absl::Microseconds(500) : absl::Milliseconds(4);
}

}  // namespace surefoot::simulation
