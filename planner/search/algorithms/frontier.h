#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "planner/search/algorithms/state_pool.h"
#include "planner/search/heuristics/cost_queue.h"

namespace surefoot::search {

// States whose successors wait to be tried by a greedy search, in queues that take turns.
class Frontier {
 public:
  // What a queue is sorted by.
  enum Guide : uint8_t { kRelaxedPlan, kLandmarks, kNovelty, kGuideCount };
  // Which operators it tries: the relaxed plan's; others that push the same numbers; or all.
  enum Kind : uint8_t { kHelpful, kAlternative, kAny, kKindCount };
  using Estimates = std::array<int, kGuideCount>;

  // Among equals a queue takes the oldest state, which makes for short plans, or the newest, which
  // gets across a plateau. Numbers make plateaus vast, so more queues then take the newest.
  explicit Frontier(bool has_numbers) {
    for (Queue& queue : queues_) {
      if (queue.guide == kNovelty || (queue.guide == kLandmarks && has_numbers)) queue.flip = ~0;
    }
  }

  void Add(StateId state, const Estimates& estimates, bool has_alternatives) {
    const bool advanced =
        estimates[kRelaxedPlan] < best_[kRelaxedPlan] || estimates[kLandmarks] < best_[kLandmarks];
    for (Queue& queue : queues_) {
      best_[queue.guide] = std::min(best_[queue.guide], estimates[queue.guide]);
      if (queue.kind == kAlternative && !has_alternatives) continue;
      const auto estimate = static_cast<uint64_t>(estimates[queue.guide]);
      queue.states.Push(estimate << 32 | static_cast<uint32_t>(state ^ queue.flip));
      if (advanced) queue.turns -= queue.bonus;
    }
  }

  // Offers `take` the best state of the queue whose turn it is, and drops the states that it
  // declines. False if none is left.
  template <typename Take>
  bool Next(Take take) {
    while (true) {
      Queue* next = nullptr;
      for (Queue& queue : queues_) {
        if (!queue.states.empty() && (next == nullptr || queue.turns < next->turns)) next = &queue;
      }
      if (next == nullptr) return false;
      if (take(StateId(static_cast<int>(next->states.top()) ^ next->flip), next->kind)) {
        ++next->turns;
        return true;
      }
      next->states.Pop();
    }
  }

  size_t bytes() const {
    size_t bytes = 0;
    for (const Queue& queue : queues_) bytes += queue.states.bytes();
    return bytes;
  }

 private:
  struct Queue {
    Guide guide;
    Kind kind;
    int bonus = 0;  // Extra turns after each advance.
    int64_t turns = 0;
    int flip = 0;  // All ones to reverse the order of ids.
    Heap<uint64_t> states;
  };

  std::array<Queue, 8> queues_ = {{
      {kRelaxedPlan, kHelpful, 100},
      {kRelaxedPlan, kAlternative, 100},
      {kRelaxedPlan, kAny},
      {kLandmarks, kHelpful, 100},
      {kLandmarks, kAny},
      {kNovelty, kHelpful},
      {kNovelty, kAlternative},
      {kNovelty, kAny},
  }};
  Estimates best_ = {kUnreached, kUnreached, kUnreached};
};

}  // namespace surefoot::search
