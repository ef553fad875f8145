#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "planner/planning/request.h"
#include "planner/search/algorithms/result.h"

namespace surefoot::search {

// One try at reaching a set of goals together.
class Attempt {
 public:
  // Searches from `values` without the `banned` calls, spending at most `effort`.
  Attempt(const Request& request, GoalSet goals, const Valuation& values,
          std::span<const CallId> banned, int64_t effort, Budget& budget);
  // The same, from the request's own state and with only its own exclusions.
  Attempt(const Request& request, GoalSet goals, int64_t effort, Budget& budget)
      : Attempt(request, std::move(goals), request.values, request.excluded, effort, budget) {}

  // Takes `calls`, which reach the goals from `values`, as what such a search found.
  static Attempt Adopt(const Request& request, GoalSet goals, const Valuation& values,
                       std::span<const CallId> banned, std::span<const CallId> calls,
                       Budget& budget);

  bool solved() const { return result_.solved(); }
  bool impossible() const { return result_.outcome == Outcome::kImpossible; }
  bool optimal() const { return result_.optimal; }
  double cost() const { return result_.cost; }
  // Why it is neither solved nor impossible.
  Limit limit() const { return limit_; }

  // Each requires solved().
  void AppendCalls(CallSequence& calls) const;
  void Optimize(int64_t effort, Budget& budget);

 private:
  Attempt() = default;

  // False if the budget is interrupted.
  bool Compile(const Request& request, GoalSet& goals, const Valuation& values,
               std::span<const CallId> banned, Budget& budget);

  std::shared_ptr<const Task> task_;
  PackedState start_;
  Result result_;
  Limit limit_ = Limit::kNone;
};

}  // namespace surefoot::search
