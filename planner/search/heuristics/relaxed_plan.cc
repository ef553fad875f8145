#include "planner/search/heuristics/relaxed_plan.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace surefoot::search {
namespace {

// Operators weigh from 1 to this, by their cost. That steers toward cheap steps, yet keeps the
// relaxed plan short.
constexpr int kHeaviestOperator = 5;
constexpr int kFarthest = kUnreached / 2 - 1;
constexpr double kMostRepetitions = 1 << 26;

}  // namespace

RelaxedPlan::RelaxedPlan(const Task& task)
    : task_(task),
      estimator_(task),
      visited_(task.fact_count()),
      fact_costs_(task.fact_count()),
      supports_(task.fact_count()),
      is_needed_(task.fact_count()),
      uses_(task.operator_count() + 1) {
  double least = std::numeric_limits<double>::max();
  double most = 0;
  for (const std::optional<double>& cost : task.fixed_costs) {
    least = std::min(least, cost.value_or(least));
    most = std::max(most, cost.value_or(most));
  }
  const auto weight = [&](OperatorId op) {
    if (op == task.no_operator()) return 0;
    const double cost = task.fixed_costs[op].value_or(least);
    if (cost <= least) return 1;
    const double share = (cost - least) / (most - least);
    return 1 + static_cast<int>(std::lround((kHeaviestOperator - 1) * share));
  };
  unexplored_.reserve(task.rule_count());
  for (RuleId rule(0); rule < task.rule_count(); ++rule) {
    unexplored_.push_back(
        {static_cast<int>(task.preconditions[rule].size()), weight(task.owners[rule])});
  }
}

int RelaxedPlan::Evaluate(const Word* state) {
  Explore(state, task_.goal());
  return fact_costs_[task_.goal()] == kUnreached ? kUnreached : Extract();
}

inline void RelaxedPlan::Offer(Fact fact, int cost, Support support) {
  if (cost >= fact_costs_[fact]) return;
  fact_costs_[fact] = cost;
  supports_[fact] = support;
  queue_.Push(cost, fact);
}

inline void RelaxedPlan::OfferRepeated(Fact fact, RuleId rule, RepetitionEstimator::Guess guess) {
  const int repetitions = static_cast<int>(std::clamp(guess.steps, 1.0, kMostRepetitions));
  const int64_t cost = progress_[rule].cost + int64_t{repetitions - 1} * unexplored_[rule].cost;
  Offer(fact, static_cast<int>(std::min<int64_t>(cost, kFarthest)),
        {rule, repetitions, guess.stalled});
}

inline void RelaxedPlan::Fire(RuleId rule) {
  const int cost = progress_[rule].cost;
  for (Fact fact : task_.adds[rule]) {
    if (cost >= fact_costs_[fact]) continue;
    if (estimator_.Measures(fact)) {
      OfferRepeated(fact, rule, estimator_.Toward(fact, rule));
    } else {
      Offer(fact, cost, {rule, 1});
    }
  }
  if (seen_.deficits.empty()) return;
  for (const Push& push : task_.pushes[rule]) {
    if (cost >= fact_costs_[push.fact]) continue;
    OfferRepeated(push.fact, rule, {std::ceil(seen_.deficits[push.fact] / push.amount), false});
  }
}

// Gives each fact the summed cost of all that its cheapest rule needs.
void RelaxedPlan::Explore(const Word* state, Fact until) {
  task_.Observe(state, seen_);
  estimator_.StartAt(state);
  std::ranges::fill(fact_costs_, kUnreached);
  progress_ = unexplored_;
  queue_.Clear();
  for (Fact fact : seen_.holding) {
    fact_costs_[fact] = 0;
    supports_[fact].rule = kNone;
    queue_.Push(0, fact);
  }
  int cost = 0;
  Fact fact = kNone;
  while (queue_.Pop(cost, fact)) {
    if (cost > fact_costs_[fact]) continue;
    for (RuleId rule : task_.triggers[fact]) {
      RuleProgress& progress = progress_[rule];
      progress.cost = std::min(progress.cost + cost, kFarthest);
      if (--progress.missing == 0) Fire(rule);
    }
    if (until != kNone && fact_costs_[until] != kUnreached) return;
  }
}

// Whether a rule of the plan builds on what another does.
bool RelaxedPlan::Needs(RuleId rule, RuleId earlier) {
  visited_.Clear();
  unvisited_.assign(1, rule);
  while (!unvisited_.empty()) {
    const RuleId next = unvisited_.back();
    unvisited_.pop_back();
    if (next == earlier) return true;
    work_ += std::ssize(task_.preconditions[next]);
    for (Fact fact : task_.preconditions[next]) {
      if (fact_costs_[fact] > 0 && visited_.Add(fact)) unvisited_.push_back(supports_[fact].rule);
    }
  }
  return false;
}

// Requires that `uses_` counts the steps of each operator's own rule.
bool RelaxedPlan::IsNeedless(const Step& step) {
  if (step.depth > 0 || !task_.IsStored(step.purpose) || !task_.IsOperatorsOwn(step.rule) ||
      uses_[step.rule] != 1) {
    return false;
  }
  work_ += std::ssize(task_.achievers[step.purpose]) / 2;
  return std::ranges::any_of(task_.achievers[step.purpose], [&](const Achiever& way) {
    return task_.IsOperatorsOwn(way.rule) && uses_[way.rule] > 0 && !Needs(way.rule, step.rule);
  });
}

bool RelaxedPlan::DropNeedlessSteps() {
  const auto is_own = [&](const Step& step) { return task_.IsOperatorsOwn(step.rule); };
  for (const Step& step : plan_) {
    if (is_own(step)) ++uses_[step.rule];
  }
  const int64_t most_work = work_ + task_.relaxation_size;
  for (const Step& step : plan_) {
    if (work_ < most_work && IsNeedless(step)) uses_[step.rule] = -1;
  }
  std::erase_if(helpful_, [&](OperatorId op) { return uses_[op] < 0; });
  return std::erase_if(plan_, [&](const Step& step) {
           return is_own(step) && std::exchange(uses_[step.rule], 0) < 0;
         }) > 0;
}

int RelaxedPlan::Extract() {
  int64_t length = 0;
  plan_.clear();
  helpful_.clear();
  needed_.assign(1, task_.goal());
  for (size_t next = 0; next < needed_.size(); ++next) {
    const auto [rule, repetitions, stalled] = supports_[needed_[next]];
    for (Fact fact : task_.preconditions[rule]) {
      if (is_needed_[fact] || fact_costs_[fact] == 0) continue;
      is_needed_[fact] = 1;
      needed_.push_back(fact);
    }
    const OperatorId op = task_.owners[rule];
    if (op == task_.no_operator()) continue;
    if (stalled) {
      length += repetitions;
      continue;
    }
    const int depth = progress_[rule].cost - unexplored_[rule].cost;
    plan_.push_back({rule, needed_[next], repetitions, depth});
    if (depth == 0 && (uses_[op] == 0 || std::ranges::find(helpful_, op) == helpful_.end())) {
      helpful_.push_back(op);
    }
    length += std::max(repetitions - uses_[op], 0);
    uses_[op] = std::max(uses_[op], repetitions);
  }
  for (Fact fact : needed_) {
    is_needed_[fact] = 0;
    uses_[task_.owners[supports_[fact].rule]] = 0;
  }
  return static_cast<int>(std::min<int64_t>(length, kFarthest));
}

}  // namespace surefoot::search
