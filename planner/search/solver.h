// The anytime planner for one task: it finds a plan soon, improves it while that pays, and proves
// it cheapest where that is cheap. schedule.h says which search runs when.

#pragma once

#include <cstdint>
#include <memory>

#include "planner/base/budget.h"
#include "planner/search/improve.h"
#include "planner/search/result.h"
#include "planner/search/strategy.h"

namespace surefoot::search {

class Solver {
 public:
  // The arguments must outlive it.
  Solver(const Task& task, const Valuation& values, Strategy strategy, Budget& budget);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  const Result& result() const { return result_; }
  // Why the result is undecided. After kEffort, Find may be called again with more.
  Limit limit() const { return limit_; }
  size_t bytes() const;

  // Searches until there is a plan or a proof that there is none.
  void Find();
  // Takes steps that reach the goal as the plan, in place of a search.
  void Adopt(Steps steps);
  // Requires a plan. However it ends, there is a plan that is no worse.
  void Improve(Ambition ambition);

 private:
  void TryQuickSearches();
  void TakeTurns();
  Portfolio& portfolio();

  const Task& task_;
  const Valuation& values_;
  const PackedState start_;
  const Strategy strategy_;
  Budget& budget_;
  Result result_;
  Limit limit_ = Limit::kNone;
  size_t turns_taken_ = 0;
  bool was_hard_ = false;                 // Whether the first try at a plan failed.
  std::unique_ptr<Portfolio> portfolio_;  // Null while the quick searches are enough.
};

}  // namespace surefoot::search
