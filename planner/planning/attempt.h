#pragma once

#include <memory>
#include <optional>
#include <span>

#include "planner/planning/request.h"
#include "planner/search/solver.h"

namespace surefoot::search {

// The search for one set of goals, in the terms of the model: it compiles their task, and speaks
// of calls. Each method spends from the budget's current share.
class Attempt {
 public:
  // From `values`, without the `banned` calls. All but `goals` must outlive it.
  Attempt(const Request& request, GoalSet goals, const Valuation& values,
          std::span<const CallId> banned, Budget& budget);
  // From the request's own state, and with only its own exclusions.
  Attempt(const Request& request, GoalSet goals, Budget& budget)
      : Attempt(request, std::move(goals), request.values, request.excluded, budget) {}

  // Spends at most `effort`. If that is what stops it, it may be called again.
  Outcome Find(int64_t effort);
  // In place of a search: those of its goals that the bounds alone rule out, each by itself.
  GoalSet FindHopelessGoals();
  // Takes calls that reach the goals, less the needless ones. False if the budget is interrupted.
  bool Adopt(std::span<const CallId> calls);

  // Why Find was stopped.
  Limit limit() const { return limit_; }
  size_t bytes() const { return solver_ ? solver_->bytes() : 0; }

  // Each requires a plan.
  void Improve(Ambition ambition, int64_t effort);
  CallSequence calls() const;
  bool optimal() const { return solver_->result().optimal; }
  double cost() const { return solver_->result().cost; }

 private:
  // False if the budget is interrupted.
  bool Compile();

  const Request& request_;
  GoalSet goals_;
  const Valuation& values_;
  const std::span<const CallId> banned_;
  Budget& budget_;
  std::shared_ptr<const Task> task_;
  std::optional<Solver> solver_;
  Limit limit_ = Limit::kEffort;
};

}  // namespace surefoot::search
