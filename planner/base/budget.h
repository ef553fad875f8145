// What a request may spend, and what has stopped it.
//
// Effort is counted in units of work: roughly one look at a fact or an action. Only searches
// are charged. Compiling is not, or a plan would depend on what happened to be compiled already.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "planner/base/limits.h"

namespace surefoot {

class Budget {
 public:
  // Lowers the effort that may be spent, for as long as it lives.
  class Share {
   public:
    Share(Budget& budget, int64_t effort) : budget_(budget), outer_cap_(budget.cap_) {
      budget.cap_ = budget.spent_ + std::min(effort, budget.left());
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { budget_.cap_ = outer_cap_; }

   private:
    Budget& budget_;
    int64_t outer_cap_;
  };

  // Counts memory that other searches keep against the limit, for as long as it lives.
  class Reservation {
   public:
    Reservation(Budget& budget, size_t bytes) : budget_(budget), bytes_(bytes) {
      budget.reserved_bytes_ += bytes;
    }
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation() { budget_.reserved_bytes_ -= bytes_; }

   private:
    Budget& budget_;
    size_t bytes_;
  };

  // `limits` must outlive the budget.
  explicit Budget(const SearchLimits& limits) : limits_(limits) {}

  // Charges for work done. False means stop, and limit() says why.
  bool Spend(int64_t work) {
    spent_ += work;
    return Continue(work) && (spent_ < cap_ || Stop(Limit::kEffort));
  }
  // Like Spend, for work that is not charged. Only an interruption stops it.
  bool Continue(int64_t work) {
    until_poll_ -= work;
    return until_poll_ > 0 || Poll();
  }
  // Asks at once whether to go on.
  bool Poll() {
    if (!interrupted() && limits_.interrupt) interruption_ = limits_.interrupt(expanded_);
    until_poll_ = interrupted() ? 0 : kWorkBetweenPolls;
    return !interrupted();
  }
  // Whether a search may hold this much memory.
  bool Fits(size_t bytes) { return bytes <= memory_bytes() || Stop(Limit::kMemory); }
  // Records why a search gave up. Returns false, for the search to pass on.
  bool Stop(Limit limit) {
    limit_ = limit;
    return false;
  }
  void CountExpansion(int count = 1) { expanded_ += count; }

  // Why the last search stopped early.
  Limit limit() const { return interrupted() ? interruption_ : limit_; }
  // An interruption, unlike the other limits, ends every later search too.
  bool interrupted() const { return interruption_ != Limit::kNone; }
  int64_t left() const { return std::max<int64_t>(cap_ - spent_, 0); }
  int64_t spent() const { return spent_; }
  int64_t expanded() const { return expanded_; }
  size_t memory_bytes() const {
    return limits_.memory_bytes - std::min(reserved_bytes_, limits_.memory_bytes);
  }
  // Compiling may take some memory however little a search is allowed.
  size_t compiling_bytes() const { return std::max(limits_.memory_bytes, size_t{64} << 20); }

 private:
  static constexpr int64_t kWorkBetweenPolls = 50'000;

  const SearchLimits& limits_;
  int64_t cap_ = INT64_MAX;
  int64_t spent_ = 0;
  int64_t expanded_ = 0;
  size_t reserved_bytes_ = 0;
  int64_t until_poll_ = kWorkBetweenPolls;
  Limit limit_ = Limit::kNone;
  Limit interruption_ = Limit::kNone;
};

}  // namespace surefoot
