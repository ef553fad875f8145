#include "planner/search/solver.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "planner/search/algorithms/backward_chaining.h"
#include "planner/search/algorithms/word_search.h"
#include "planner/search/local/combine_steps.h"
#include "planner/search/local/shorten.h"
#include "planner/search/portfolio.h"
#include "planner/search/schedule.h"

namespace surefoot::search {
namespace {

// A task with no more operators than this first gets a blind search of this much effort.
constexpr int kBlindOperators = 16;
constexpr int64_t kBlindEffort = 2'500;

std::span<const Turn> TurnsFor(Strategy strategy, bool is_boolean) {
  if (strategy == Strategy::kFast) {
    if (is_boolean) return kFastBooleanTurns;
    return kFastNumericTurns;
  }
  if (!is_boolean) return kNumericTurns;
  return strategy == Strategy::kOptimal ? kOptimalBooleanTurns : kBooleanTurns;
}

}  // namespace

Solver::Solver(const Task& task, const Valuation& values, Strategy strategy, Budget& budget)
    : task_(task),
      values_(values),
      start_(task.Pack(values)),
      strategy_(strategy),
      budget_(budget) {}

Solver::~Solver() = default;

size_t Solver::bytes() const { return portfolio_ ? portfolio_->bytes() : 0; }

Portfolio& Solver::portfolio() {
  if (!portfolio_) portfolio_ = std::make_unique<Portfolio>(task_, values_, start_.data(), budget_);
  return *portfolio_;
}

void Solver::Find() {
  if (!portfolio_) TryQuickSearches();
  if (!result_.decided() && strategy_ == Strategy::kBackwardChaining) {
    portfolio().Take(Search::kBounds, kBoundsEffort, result_);
    if (!result_.decided()) result_ = ChainBackward(task_, start_.data(), budget_);
  } else if (!result_.decided()) {
    TakeTurns();
  }
  limit_ = result_.decided() ? Limit::kNone : budget_.limit();
  if (!result_.solved()) return;
  if (!result_.optimal) CombineSteps(task_, start_.data(), budget_, result_.steps);
  Shorten(task_, start_.data(), budget_, result_);
}

void Solver::TryQuickSearches() {
  if (task_.IsGoal(start_.data())) {
    result_ = {.outcome = Outcome::kSolved, .optimal = true};
    return;
  }
  if (strategy_ != Strategy::kAuto && strategy_ != Strategy::kOptimal) return;
  if (task_.as_words) {
    SearchWords(*task_.as_words, start_[0], budget_, result_);
  } else if (task_.operator_count() <= kBlindOperators) {
    const Budget::Share share(budget_, kBlindEffort);
    result_ = AStar(task_, start_.data(), nullptr, budget_).Resume();
  }
}

void Solver::TakeTurns() {
  const std::span<const Turn> turns = TurnsFor(strategy_, portfolio().is_boolean());
  if (strategy_ == Strategy::kFast) portfolio().Dismiss(Search::kAStar);
  while (!result_.decided() && budget_.Spend(0)) {
    if (!portfolio().is_complete()) {
      budget_.Stop(Limit::kMemory);
      return;
    }
    const Turn& turn = turns[turns_taken_ % turns.size()];
    const size_t round = turns_taken_ / turns.size();
    ++turns_taken_;
    double effort = turn.effort * std::pow(turn.growth, round);
    // Where there is little effort in all, a plan matters more than a proof.
    if (turn.search == Search::kAStar && round == 0)
      effort = std::min(effort, static_cast<double>(budget_.left()) / 8);
    if (effort > 0) portfolio().Take(turn.search, effort, result_);
    was_hard_ |= turn.search == Search::kAnnealing && !result_.decided();
  }
}

void Solver::Adopt(Steps steps) {
  result_ = {.outcome = Outcome::kSolved, .steps = std::move(steps)};
  was_hard_ = true;
  Shorten(task_, start_.data(), budget_, result_);
}

void Solver::Improve(Ambition ambition) {
  if (result_.optimal || ambition == Ambition::kNone || budget_.interrupted()) return;
  const double cost = result_.cost;
  search::Improve(portfolio(), ambition, was_hard_, result_);
  if (result_.cost < cost) Shorten(task_, start_.data(), budget_, result_);
}

}  // namespace surefoot::search
