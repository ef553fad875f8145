#include "planner/search/heuristics/lm_cut.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace surefoot::search {
namespace {

constexpr int kDearestOperator = 1 << 24;
// Lets a cost be shared evenly among members that need different numbers of repetitions.
constexpr int kRepetitionScale = 60;

// The least power of ten that makes every cost whole, or 0.
double DecimalScale(std::span<const double> costs) {
  for (double scale : {1.0, 10.0, 100.0, 1000.0}) {
    const auto whole = [scale](double cost) { return std::round(cost * scale) / scale == cost; };
    if (std::ranges::all_of(costs, whole)) return scale;
  }
  return 0;
}

}  // namespace

LmCut::LmCut(const Task& task, std::span<const double> least_costs, Budget& budget)
    : task_(task),
      budget_(budget),
      fact_costs_(task.fact_count()),
      in_zone_(task.fact_count()),
      repetitions_(task.operator_count()),
      store_(task.operator_count()) {
  ScaleCosts(least_costs);
  unexplored_.reserve(task.rule_count());
  bool branches = false;
  for (RuleId rule(0); rule < task.rule_count(); ++rule) {
    unexplored_.push_back({static_cast<int>(task.preconditions[rule].size()), kNone});
    branches |= rule > task.goal_rule() && task.owners[rule] != task.no_operator();
  }
  if (branches) {
    std::vector<std::pair<int, RuleId>> owned;
    owned.reserve(task.rule_count());
    for (RuleId rule(0); rule < task.rule_count(); ++rule) {
      owned.emplace_back(task.owners[rule], rule);
    }
    rules_of_ = Lists<RuleId>::Grouped(task.operator_count() + 1, owned);
  }
  if (task.pushes.item_count() == 0) return;
  for (Fact fact(0); fact < task.first_disjunction; ++fact) {
    double first = 0;
    evenly_pushed_.push_back(std::ranges::all_of(task.achievers[fact], [&](const Achiever& way) {
      if (first == 0) first = way.amount;
      return way.amount == 0 || way.amount == first;
    }));
  }
}

void LmCut::ScaleCosts(std::span<const double> least_costs) {
  double cheapest = std::numeric_limits<double>::max();
  for (double cost : least_costs) {
    if (cost > 0) cheapest = std::min(cheapest, cost);
  }
  const double decimal = cheapest <= 4096 ? DecimalScale(least_costs) : 0;
  const int finer = decimal > 0 && task_.pushes.item_count() > 0 ? kRepetitionScale : 1;
  scale_ = decimal > 0 ? decimal * finer : 1024 / std::max(cheapest, 1e-300);
  granule_ = finer;
  full_costs_.reserve(least_costs.size() + 1);
  for (double cost : least_costs) {
    const double scaled = decimal > 0 ? std::round(cost * scale_) : std::floor(cost * scale_);
    full_costs_.push_back(static_cast<int>(std::min<double>(scaled, kDearestOperator)));
  }
  full_costs_.push_back(0);
}

double LmCut::ToCost(int64_t scaled) const {
  if (scaled <= 0) return 0;
  if (granule_ > 1) scaled = (scaled + granule_ - 1) / granule_ * granule_;
  return std::min(static_cast<double>(scaled) / scale_, std::numeric_limits<double>::max());
}

bool LmCut::Evaluate(const Word* state, Record parent, OperatorId step) {
  Inherit(parent, step);
  if (parent == kNone) ChargeOnlyWays(state);
  task_.Observe(state, seen_);
  Explore();
  while (budget_.Spend(std::exchange(work_, 0)) && fact_costs_[task_.goal()] > 0 &&
         fact_costs_[task_.goal()] < kUnreached) {
    FindCut();
    ChargeCut();
    ExploreAfterCut();
  }
  return fact_costs_[task_.goal()] < kUnreached;
}

// The only way to a needed fact is a landmark by itself. Finding those first keeps a long chain
// from taking quadratic time.
void LmCut::ChargeOnlyWays(const Word* state) {
  zone_.assign(1, task_.goal());
  for (size_t next = 0; next < zone_.size(); ++next) {
    const std::span<const Achiever> ways = task_.achievers[zone_[next]];
    if (ways.size() != 1 || ways[0].amount != 0) continue;
    if (const OperatorId op = task_.owners[ways[0].rule]; costs_[op] > 0) {
      cut_.assign(1, op);
      repetitions_[op] = 1;
      ChargeCut();
    }
    for (Fact fact : task_.preconditions[ways[0].rule]) {
      if (in_zone_[fact] || task_.Holds(fact, state)) continue;
      in_zone_[fact] = 1;
      zone_.push_back(fact);
    }
  }
  for (Fact fact : zone_) in_zone_[fact] = 0;
}

void LmCut::Inherit(Record record, OperatorId step) {
  costs_ = full_costs_;
  parent_ = record;
  step_ = record == kNone ? kNone : step;
  fresh_.clear();
  total_ = store_.Inherit(record, step, costs_, work_);
}

inline void LmCut::Offer(Fact fact, int cost) {
  if (cost >= fact_costs_[fact]) return;
  fact_costs_[fact] = cost;
  queue_.Push(cost, fact);
}

inline void LmCut::Fire(RuleId rule, int supporter_cost) {
  const int cost = std::min(supporter_cost + costs_[task_.owners[rule]], kUnreached - 1);
  for (Fact fact : task_.adds[rule]) Offer(fact, cost);
  if (evenly_pushed_.empty()) return;
  for (const Push& push : task_.pushes[rule]) Offer(push.fact, cost);
}

// Gives each fact the cost of the dearest chain that it needs.
void LmCut::Explore() {
  work_ += task_.relaxation_size;
  std::ranges::fill(fact_costs_, kUnreached);
  progress_ = unexplored_;
  queue_.Clear();
  for (Fact fact : seen_.holding) Offer(fact, 0);
  int cost = 0;
  Fact fact = kNone;
  while (fact_costs_[task_.goal()] > 0 && queue_.Pop(cost, fact)) {
    if (cost > fact_costs_[fact]) continue;
    for (RuleId rule : task_.triggers[fact]) {
      if (--progress_[rule].missing > 0) continue;
      progress_[rule].supporter = fact;
      Fire(rule, cost);
    }
  }
}

void LmCut::FindCut() {
  zone_.assign(1, task_.goal());
  in_zone_[task_.goal()] = 1;
  for (size_t next = 0; next < zone_.size(); ++next) {
    for (const Achiever& way : task_.achievers[zone_[next]]) {
      const Fact supporter = progress_[way.rule].supporter;
      if (supporter == kNone || in_zone_[supporter] || costs_[task_.owners[way.rule]] > 0) continue;
      in_zone_[supporter] = 1;
      zone_.push_back(supporter);
    }
  }
  cut_.clear();
  for (Fact fact : zone_) {
    work_ += 2 * std::ssize(task_.achievers[fact]);
    for (const Achiever& way : task_.achievers[fact]) {
      const Fact supporter = progress_[way.rule].supporter;
      if (supporter == kNone || in_zone_[supporter]) continue;
      const OperatorId op = task_.owners[way.rule];
      const double needed = way.amount == 0 ? 1 : Repetitions(fact, way.amount);
      if (repetitions_[op] == 0) cut_.push_back(op);
      if (repetitions_[op] == 0 || needed < repetitions_[op]) repetitions_[op] = needed;
    }
  }
  for (Fact fact : zone_) in_zone_[fact] = 0;
  std::ranges::sort(cut_);
}

double LmCut::Repetitions(Fact fact, double amount) const {
  // Rounding up is unsafe where a large push and a small one could share the work.
  const double repetitions = std::max(seen_.deficits[fact] / amount, 1.0);
  return evenly_pushed_[fact] ? std::ceil(repetitions) : repetitions;
}

void LmCut::ChargeCut() {
  double least = 1e15;
  for (OperatorId op : cut_) least = std::min(least, repetitions_[op] * costs_[op]);
  const double value = std::floor(least);
  charges_.clear();
  for (OperatorId op : cut_) {
    const int charge = std::min<double>(std::ceil(value / repetitions_[op]), costs_[op]);
    costs_[op] -= charge;
    if (!evenly_pushed_.empty()) charges_.push_back(charge);
    repetitions_[op] = 0;
  }
  fresh_.push_back(store_.Add(static_cast<int64_t>(value), cut_, charges_));
  total_ += static_cast<int64_t>(value);
}

// Lowers the costs of facts to match the cheaper operators.
void LmCut::ExploreAfterCut() {
  queue_.Clear();
  for (OperatorId op : cut_) {
    const RuleId own = Task::RuleOf(op);
    for (RuleId rule : rules_of_.size() > 0 ? rules_of_[op] : std::span(&own, 1)) {
      if (progress_[rule].supporter != kNone) Resupport(rule);
    }
  }
  int cost = 0;
  Fact fact = kNone;
  while (fact_costs_[task_.goal()] > 0 && queue_.Pop(cost, fact)) {
    if (cost > fact_costs_[fact]) continue;
    work_ += 2 * std::ssize(task_.triggers[fact]) + 2;
    for (RuleId rule : task_.triggers[fact]) {
      if (progress_[rule].supporter == fact) Resupport(rule);
    }
  }
}

inline void LmCut::Resupport(RuleId rule) {
  Fact& supporter = progress_[rule].supporter;
  for (Fact fact : task_.preconditions[rule]) {
    if (fact_costs_[fact] > fact_costs_[supporter]) supporter = fact;
  }
  Fire(rule, fact_costs_[supporter]);
}

}  // namespace surefoot::search
