// A*: finds the cheapest plan, or proves that there is none.
//
// Estimates are lazy. A new state gets one that follows from its parent's landmarks at no cost,
// and is evaluated properly only if it reaches the front of the queue, as most never do.
// Nor is a state even stored while that first estimate puts it behind its parent.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "planner/base/budget.h"
#include "planner/search/algorithms/state_pool.h"
#include "planner/search/algorithms/stubborn_sets.h"
#include "planner/search/heuristics/lm_cut.h"
#include "planner/search/heuristics/range.h"
#include "planner/search/result.h"

namespace surefoot::search {

class AStar {
 public:
  // With no heuristic the search is blind, which is quickest where states are few. The task and
  // the budget must outlive it.
  AStar(const Task& task, const Word* start, std::unique_ptr<LmCut> heuristic, Budget& budget);
  AStar(const AStar&) = delete;
  AStar& operator=(const AStar&) = delete;
  ~AStar();

  // Goes on looking for a plan that costs less than `bound`, which must not rise between calls.
  // kImpossible means that there is none. It may be resumed only after running out of effort.
  Result Resume(double bound = kInfinity);

  // No plan costs less than this, give or take rounding.
  double lower_bound() const { return lower_bound_; }
  size_t bytes() const;

 private:
  enum Stage : uint8_t {
    kOpen,
    kBegun,  // Some of its successors have been made.
    kClosed,
  };

  // Nodes take most of a search's memory.
  struct Node {
    LmCut::Record landmarks() const { return evaluated ? link : kNone; }
    OperatorId step() const { return evaluated ? OperatorId() : OperatorId(int{link}); }

    double cost = 0;      // Of the best way here so far.
    double estimate = 0;  // Infinite at a dead end.
    StateId parent;
    // Once evaluated, its landmarks. Before that the operator from its parent, or kNone.
    int link : 29 = kNone;
    bool evaluated : 1 = false;
    Stage stage : 2 = kOpen;
  };

  // The least total first; then the nearest to the goal; then the oldest.
  struct Entry {
    bool operator<(const Entry& other) const {
      return rank != other.rank ? rank < other.rank : order < other.order;
    }
    uint64_t rank;
    uint64_t order;
  };

  // One search leaves this to the next on its thread, so that short searches allocate nothing.
  struct Memory {
    StatePool pool;
    BigVector<Node> nodes;
    Heap<Entry> open;
    std::vector<OperatorId> applicable;
  };
  static std::unique_ptr<Memory>& SpareMemory();

  void Enqueue(StateId id, uint64_t rank, double estimate);
  void Open(StateId id);
  void Evaluate(StateId id);
  bool Expand(StateId id, uint64_t rank);
  Result Trace(StateId id);
  OperatorId CheapestStep(const Word* from, const Word* to);
  bool FitsInMemory();

  const Task& task_;
  const std::unique_ptr<LmCut> heuristic_;
  Budget& budget_;
  std::unique_ptr<Memory> memory_;
  StatePool& pool_ = memory_->pool;
  BigVector<Node>& nodes_ = memory_->nodes;
  Heap<Entry>& open_ = memory_->open;
  std::vector<OperatorId>& applicable_ = memory_->applicable;
  uint64_t bound_ = 0;  // As a rank.
  double lower_bound_ = 0;
  int64_t expansions_ = 0;
  std::optional<StubbornSets> pruning_;
};

}  // namespace surefoot::search
