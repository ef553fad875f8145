#include "planner/search/portfolio.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "planner/base/assert.h"
#include "planner/compile/flat/flatten.h"
#include "planner/search/heuristics/overdraft.h"

namespace surefoot::search {
namespace {

// Local search starts only in a turn with this much effort for each operator, and only if getting
// ready then takes no more than a few such turns.
constexpr int64_t kLeastEffortPerOperator = 100;
constexpr int64_t kTurnsToGetReady = 10;
// No turn is longer, so that sums of effort cannot overflow.
constexpr double kLongestTurn = 1e16;

bool IsBoolean(const Task& task) {
  const auto is_computed = [](Literal literal) { return literal.variable == kNone; };
  return !task.has_registers() && std::ranges::none_of(task.literals, is_computed);
}

}  // namespace

Portfolio::Portfolio(const Task& task, const Valuation& values, const Word* start, Budget& budget)
    : task_(task), values_(values), start_(start), budget_(budget), is_boolean_(IsBoolean(task)) {}

size_t Portfolio::bytes() const {
  return (astar_ ? astar_->bytes() : 0) + (greedy_ ? greedy_->bytes() : 0) +
         (local_ ? local_->bytes() : 0);
}

void Portfolio::Take(Search search, double turn, Result& result) {
  const auto effort = static_cast<int64_t>(std::min(turn, kLongestTurn));
  switch (search) {
    case Search::kBounds:
      return Disprove(effort, result);
    case Search::kAStar:
      return RunAStar(effort, result);
    case Search::kGreedy:
      return RunGreedy(effort, result);
    case Search::kAnnealing:
    case Search::kBeam:
      return RunLocal(search, effort, result);
  }
}

void Portfolio::Dismiss(Search search) {
  SUREFOOT_ASSERT(search == Search::kAStar || search == Search::kGreedy);
  if (search == Search::kAStar) {
    astar_.reset();
    astar_ended_ = true;
  } else {
    greedy_.reset();
    greedy_ended_ = true;
  }
}

bool Portfolio::EnsureBounds() {
  if (!bounds_) bounds_ = FindBounds(task_, start_, budget_);
  return bounds_.has_value();
}

void Portfolio::Disprove(int64_t effort, Result& result) {
  if (!EnsureBounds()) return;
  const Budget::Share share(budget_, std::min(effort, budget_.left() / 8));
  if (!bounds_->may_hold[task_.goal()] || IsOverdrawn(task_, start_, *bounds_, budget_)) {
    result = {.outcome = Outcome::kImpossible};
  }
}

void Portfolio::RunAStar(int64_t effort, Result& result) {
  if (astar_ended_ || !EnsureBounds()) return;
  if (!astar_) {
    auto heuristic = std::make_unique<LmCut>(task_, LeastCosts(task_, *bounds_), budget_);
    astar_.emplace(task_, start_, std::move(heuristic), budget_);
  }
  const Budget::Reservation others(budget_, bytes() - astar_->bytes());
  const Budget::Share share(budget_, effort);
  const int64_t before = budget_.spent();
  Result found = astar_->Resume(result.solved() ? result.cost : kInfinity);
  forecast_.Note(budget_.spent() - before, astar_->lower_bound());
  if (result.solved() && found.outcome == Outcome::kImpossible) {
    result.optimal = true;
  } else if (found.decided()) {
    result = std::move(found);
  } else if (budget_.limit() != Limit::kEffort) {
    Dismiss(Search::kAStar);
  }
}

void Portfolio::RunGreedy(int64_t effort, Result& result) {
  if (greedy_ended_) return;
  if (!greedy_) greedy_.emplace(task_, start_, budget_);
  const Budget::Reservation others(budget_, bytes() - greedy_->bytes());
  const Budget::Share share(budget_, effort);
  result = greedy_->Resume();
  if (!result.decided() && budget_.limit() != Limit::kEffort) Dismiss(Search::kGreedy);
}

bool Portfolio::EnsureLocal(int64_t effort) {
  if (local_) return true;
  if (effort <= std::max(effort_to_flatten_, kLeastEffortPerOperator * task_.operator_count())) {
    return false;
  }
  const Budget::Reservation others(budget_, bytes());
  const Budget::Share share(budget_, kTurnsToGetReady * effort);
  std::optional<FlatTask> flat = Flatten(task_, values_, budget_);
  if (flat) local_.emplace(task_, start_, *std::move(flat), budget_);
  if (!budget_.Spend(0)) local_.reset();
  effort_to_flatten_ = kTurnsToGetReady * effort;
  return local_.has_value();
}

void Portfolio::RunLocal(Search search, int64_t effort, Result& result) {
  if (!EnsureLocal(effort)) return;
  const Budget::Reservation others(budget_, bytes() - local_->bytes());
  const Budget::Share share(budget_, effort);
  if (search == Search::kBeam) {
    local_->RunBeam(result);
  } else if (result.solved()) {
    local_->Improve(result);
  } else {
    local_->Find(effort, result);
  }
}

}  // namespace surefoot::search
