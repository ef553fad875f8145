// The searches of one task. Each is started when it first gets a turn, and goes on from where it
// stopped. Together they keep within the budget's memory: one that runs out of it drops out.

#pragma once

#include <cstdint>
#include <optional>

#include "planner/search/algorithms/astar.h"
#include "planner/search/algorithms/greedy.h"
#include "planner/search/heuristics/bounds.h"
#include "planner/search/local/local_search.h"
#include "planner/search/proof_forecast.h"
#include "planner/search/schedule.h"

namespace surefoot::search {

class Portfolio {
 public:
  // `start` is `values`, packed. The arguments must outlive this.
  Portfolio(const Task& task, const Valuation& values, const Word* start, Budget& budget);

  // Gives the search a turn. Without a plan in `result` it looks for any, or for a proof that there
  // is none. With one it looks for a cheaper, or for a proof that there is none.
  void Take(Search search, double turn, Result& result);
  // Ends the search for good, and frees its memory. Requires A* or greedy search.
  void Dismiss(Search search);

  // Whether the task has nothing to count or to compute with.
  bool is_boolean() const { return is_boolean_; }
  Budget& budget() const { return budget_; }
  // Whether a search is left that would find any plan in the end.
  bool is_complete() const { return !astar_ended_ || !greedy_ended_; }
  bool can_prove() const { return !astar_ended_; }
  const ProofForecast& forecast() const { return forecast_; }
  // See LocalSearch::beam_cost.
  double beam_cost() const { return local_ ? local_->beam_cost() : 0; }
  size_t bytes() const;

 private:
  bool EnsureBounds();
  bool EnsureLocal(int64_t effort);
  void Disprove(int64_t effort, Result& result);
  void RunAStar(int64_t effort, Result& result);
  void RunGreedy(int64_t effort, Result& result);
  void RunLocal(Search search, int64_t effort, Result& result);

  const Task& task_;
  const Valuation& values_;
  const Word* start_;
  Budget& budget_;
  const bool is_boolean_;
  std::optional<Bounds> bounds_;
  std::optional<AStar> astar_;
  std::optional<GreedySearch> greedy_;
  std::optional<LocalSearch> local_;
  ProofForecast forecast_;
  bool astar_ended_ = false;
  bool greedy_ended_ = false;
  int64_t effort_to_flatten_ = 0;  // A turn must be larger than this to try again.
};

}  // namespace surefoot::search
