// Greedy best-first search: finds some plan soon, or proves by running out of states that there is
// none.
//
// It is lazy: a state is evaluated only when taken from a queue, where it waits under its
// parent's estimates. Several queues take turns, so that none can lead it astray for long: by
// the length of the relaxed plan, by the landmarks that remain, and by whether the state has
// anything new. Each has a twin that holds only preferred operators, the relaxed plan's own first
// steps, and these are favoured after every advance. A lookahead follows the relaxed plan as far
// as it applies.

#pragma once

#include <memory>

#include "planner/base/budget.h"
#include "planner/search/result.h"

namespace surefoot::search {

class GreedySearch {
 public:
  // The arguments must outlive it.
  GreedySearch(const Task& task, const Word* start, Budget& budget);
  ~GreedySearch();

  // The result's cost is not set. It may be resumed only after running out of effort.
  Result Resume();
  size_t bytes() const;

 private:
  class Pass;

  const Task& task_;
  const Word* start_;
  Budget& budget_;
  std::unique_ptr<Pass> pass_;
};

}  // namespace surefoot::search
