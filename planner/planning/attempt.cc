#include "planner/planning/attempt.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "planner/search/heuristics/bounds.h"

namespace surefoot::search {
namespace {

// The work of compiling a task, in passes over its relaxation.
constexpr int64_t kCompilingPasses = 8;

}  // namespace

Attempt::Attempt(const Request& request, GoalSet goals, const Valuation& values,
                 std::span<const CallId> banned, Budget& budget)
    : request_(request),
      goals_(std::move(goals)),
      values_(values),
      banned_(banned),
      budget_(budget) {
  if (goals_.size() > 1) std::ranges::sort(goals_);
}

bool Attempt::Compile() {
  if (task_ == nullptr) task_ = request_.compiled.TaskFor(goals_, banned_, budget_);
  if (task_ != nullptr && !solver_) solver_.emplace(*task_, values_, request_.strategy, budget_);
  return task_ != nullptr;
}

Outcome Attempt::Find(int64_t effort) {
  const Budget::Share share(budget_, effort);
  const bool is_first = task_ == nullptr;
  if (!budget_.Spend(0) || !Compile()) {
    limit_ = budget_.limit();
    return Outcome::kStopped;
  }
  solver_->Find();
  limit_ = solver_->limit();
  // What compiling would take is charged afterwards, whether it was done or not. That bounds
  // a request with very many goals, and cannot starve the attempt itself.
  if (is_first) budget_.Spend(kCompilingPasses * task_->relaxation_size);
  return solver_->result().outcome;
}

GoalSet Attempt::FindHopelessGoals() {
  GoalSet hopeless;
  if (!Compile()) return hopeless;
  const std::optional<Bounds> bounds = FindBounds(*task_, task_->Pack(values_).data(), budget_);
  if (!bounds) return hopeless;
  const Model& model = request_.model();
  std::vector<bool> never_holds(model.formulas.size());
  for (Fact fact(0); fact < task_->always(); ++fact) {
    never_holds[task_->conditions[fact]] = !bounds->may_hold[fact];
  }
  for (const int goal : goals_) {
    if (std::ranges::any_of(model.goals[goal],
                            [&](FormulaId part) -> bool { return never_holds[part]; })) {
      hopeless.push_back(goal);
    }
  }
  return hopeless;
}

bool Attempt::Adopt(std::span<const CallId> calls) {
  if (!Compile()) return false;
  const std::vector<CallId>& relevant = task_->calls;
  Steps steps;
  for (CallId call : calls) {
    const auto found = std::ranges::lower_bound(relevant, call);
    if (found != relevant.end() && *found == call) steps.emplace_back(found - relevant.begin());
  }
  solver_->Adopt(std::move(steps));
  return true;
}

void Attempt::Improve(Ambition ambition, int64_t effort) {
  const Budget::Share share(budget_, effort);
  solver_->Improve(ambition);
}

CallSequence Attempt::calls() const {
  CallSequence calls;
  for (OperatorId op : solver_->result().steps) calls.push_back(task_->calls[op]);
  return calls;
}

}  // namespace surefoot::search
