#include "planner/planning/attempt.h"

#include <algorithm>

#include "planner/search/algorithms/shorten.h"
#include "planner/search/algorithms/solve.h"

namespace surefoot::search {

Attempt::Attempt(const Request& request, GoalSet goals, const Valuation& values,
                 std::span<const CallId> banned, int64_t effort, Budget& budget) {
  const Budget::Share share(budget, effort);
  if (budget.Spend(0) && Compile(request, goals, values, banned, budget)) {
    result_ = FindPlan(*task_, start_.data(), request.strategy, budget);
  }
  if (result_.outcome == Outcome::kStopped) limit_ = budget.limit();
  // What compiling would take is charged afterwards, whether it was done or not. That bounds
  // a request with very many goals, and cannot starve the attempt itself.
  if (task_ != nullptr) budget.Spend(8LL * task_->relaxation_size);
}

Attempt Attempt::Adopt(const Request& request, GoalSet goals, const Valuation& values,
                       std::span<const CallId> banned, std::span<const CallId> calls,
                       Budget& budget) {
  Attempt attempt;
  if (!attempt.Compile(request, goals, values, banned, budget)) return attempt;
  const std::vector<CallId>& relevant = attempt.task_->calls;
  for (CallId call : calls) {
    const auto found = std::ranges::lower_bound(relevant, call);
    if (found != relevant.end() && *found == call) {
      attempt.result_.steps.push_back(found - relevant.begin());
    }
  }
  attempt.result_.outcome = Outcome::kSolved;
  Shorten(*attempt.task_, attempt.start_.data(), budget, attempt.result_);
  return attempt;
}

bool Attempt::Compile(const Request& request, GoalSet& goals, const Valuation& values,
                      std::span<const CallId> banned, Budget& budget) {
  if (goals.size() > 1) std::ranges::sort(goals);
  task_ = request.compiled.TaskFor(goals, banned, budget);
  if (task_ != nullptr) start_ = task_->Pack(values);
  return task_ != nullptr;
}

void Attempt::AppendCalls(CallSequence& calls) const {
  for (OperatorId op : result_.steps) calls.push_back(task_->calls[op]);
}

void Attempt::Optimize(int64_t effort, Budget& budget) {
  if (result_.optimal || effort == 0) return;
  const Budget::Share share(budget, effort);
  search::Optimize(*task_, start_.data(), budget, result_);
}

}  // namespace surefoot::search
