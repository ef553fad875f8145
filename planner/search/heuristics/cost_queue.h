#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "planner/compile/task/task.h"

namespace surefoot::search {

// More than any cost in a heuristic's exploration, and small enough to add to.
inline constexpr int kUnreached = 1 << 30;

// Facts by cost, cheapest first. Small costs, which are the usual case, take constant time.
class CostQueue {
 public:
  void Clear() {
    std::fill(heads_.begin() + std::min(lowest_, highest_), heads_.begin() + highest_ + 1, kNone);
    links_.clear();
    dear_.clear();
    lowest_ = kBuckets;
    highest_ = 0;
  }

  void Push(int cost, Fact fact) {
    if (cost >= kBuckets) {
      dear_.emplace_back(cost, fact);
      std::ranges::push_heap(dear_, std::greater());
      return;
    }
    links_.push_back({fact, heads_[cost]});
    heads_[cost] = static_cast<int>(links_.size()) - 1;
    lowest_ = std::min(lowest_, cost);
    highest_ = std::max(highest_, cost);
  }

  // False if the queue is empty.
  bool Pop(int& cost, Fact& fact) {
    for (; lowest_ <= highest_; ++lowest_) {
      if (heads_[lowest_] == kNone) continue;
      const Link& link = links_[heads_[lowest_]];
      heads_[lowest_] = link.next;
      cost = lowest_;
      fact = link.fact;
      return true;
    }
    if (dear_.empty()) return false;
    std::ranges::pop_heap(dear_, std::greater());
    std::tie(cost, fact) = dear_.back();
    dear_.pop_back();
    return true;
  }

 private:
  static constexpr int kBuckets = 256;

  struct Link {
    Fact fact;
    int next;
  };

  std::vector<int> heads_ = std::vector<int>(kBuckets, kNone);
  std::vector<Link> links_;
  std::vector<std::pair<int, Fact>> dear_;
  int lowest_ = kBuckets;
  int highest_ = 0;
};

}  // namespace surefoot::search
