#include "planner/search/heuristics/bounds.h"

#include <algorithm>
#include <utility>

namespace surefoot::search {
namespace {

// A range that keeps growing first leaps to where the growing rule's preconditions stop it,
// and if it still grows, becomes endless.
constexpr int kGrowthsBeforeLeap = 2;
constexpr int kGrowthsBeforeEndless = 24;

class BoundsFinder {
 public:
  BoundsFinder(const Task& task, const Word* start)
      : task_(task), model_(*task.model), growths_(model_.variables.size()) {
    bounds_.may_hold.resize(task.fact_count());
    bounds_.may_fire.resize(task.rule_count());
    bounds_.ranges.resize(model_.variables.size());
    for (Var variable : task.register_variables) {
      bounds_.ranges[variable] = Range::Of(task.ValueOf(variable, start));
    }
    missing_.reserve(task.rule_count());
    for (RuleId rule(0); rule < task.rule_count(); ++rule) {
      missing_.push_back(std::ssize(task.preconditions[rule]));
    }
    Observation seen;
    task.Observe(start, seen);
    for (Fact fact : seen.holding) Reach(fact);
  }

  void Free(Var variable) {
    const bool is_bool = model_.variables[variable].type == Type::kBool;
    bounds_.ranges[variable] = is_bool ? Range{0, 1, true} : Range{-kInfinity, kInfinity, true};
    for (Fact fact : task_.facts_of[variable]) {
      if (task_.IsStored(fact)) Reach(fact);
    }
  }

  std::optional<Bounds> Find(Budget& budget) && {
    if (!budget.Spend(task_.relaxation_size)) return std::nullopt;
    for (bool changed = true; changed;) {
      FireRules();
      changed = false;
      for (RuleId rule : writing_rules_) {
        for (WriteId write : task_.register_writes[rule]) {
          changed |= Grow(rule, model_.writes[write]);
          if (!budget.Spend(20 + std::exchange(extra_work_, 0))) return std::nullopt;
        }
      }
      for (Fact test = task_.first_test; test < task_.first_disjunction; ++test) {
        if (bounds_.may_hold[test]) continue;
        if (Evaluate(task_.conditions[test]).Contains(1)) Reach(test);
        if (!budget.Spend(10 + std::exchange(extra_work_, 0))) return std::nullopt;
      }
      changed |= !news_.empty();
    }
    return std::move(bounds_);
  }

 private:
  Range Evaluate(FormulaId formula) {
    extra_work_ += model_.ExtraWork(formula);
    return RangeOf(model_.formulas, formula, bounds_.ranges);
  }

  void Reach(Fact fact) {
    if (!bounds_.may_hold[fact]) news_.push_back(fact);
    bounds_.may_hold[fact] = true;
  }

  // Tests are left out: the ranges decide them more sharply than the rules do.
  void FireRules() {
    while (!news_.empty()) {
      const Fact next = news_.back();
      news_.pop_back();
      for (RuleId rule : task_.triggers[next]) {
        if (--missing_[rule] > 0) continue;
        bounds_.may_fire[rule] = true;
        if (!task_.register_writes[rule].empty()) writing_rules_.push_back(rule);
        for (Fact fact : task_.adds[rule]) {
          if (!task_.IsTest(fact)) Reach(fact);
        }
      }
    }
  }

  // The values that the rule can write, where its preconditions hold.
  Range Written(RuleId rule, const Write& write) {
    saved_.clear();
    for (Fact fact : task_.derived_preconditions[rule]) {
      if (!task_.IsTest(fact)) continue;
      for (Var variable : model_.formulas.variables(task_.conditions[fact])) {
        saved_.emplace_back(variable, bounds_.ranges[variable]);
      }
      extra_work_ += model_.ExtraWork(task_.conditions[fact]);
      AssumeTrue(model_.formulas, task_.conditions[fact], bounds_.ranges);
    }
    Range written = Evaluate(write.value);
    written.unknown = model_.formulas.IsConstant(write.value) && written.empty();  // It forgets.
    for (; !saved_.empty(); saved_.pop_back()) {
      bounds_.ranges[saved_.back().first] = saved_.back().second;
    }
    return written;
  }

  bool Grow(RuleId rule, const Write& write) {
    Range& range = bounds_.ranges[write.variable];
    const Range before = range;
    Range after = before.Join(Written(rule, write));
    if (after == before) return false;
    const bool numeric = IsNumber(model_.variables[write.variable].type);
    if (numeric && !model_.formulas.IsConstant(write.value) &&
        ++growths_[write.variable] > kGrowthsBeforeLeap) {
      range = {after.low < before.low ? -kInfinity : before.low,
               after.high > before.high ? kInfinity : before.high, before.unknown};
      if (growths_[write.variable] > kGrowthsBeforeEndless) return true;
      const Range leap = Written(rule, write);
      if (after.low < before.low) after.low = std::min(after.low, leap.low);
      if (after.high > before.high) after.high = std::max(after.high, leap.high);
    }
    range = after;
    return true;
  }

  const Task& task_;
  const Model& model_;
  Bounds bounds_;
  std::vector<int> missing_;  // By rule.
  std::vector<int> growths_;  // By variable.
  std::vector<Fact> news_;
  std::vector<RuleId> writing_rules_;
  std::vector<std::pair<Var, Range>> saved_;
  int64_t extra_work_ = 0;
};

}  // namespace

std::optional<Bounds> FindBounds(const Task& task, const Word* start, Budget& budget,
                                 std::span<const Var> free) {
  BoundsFinder finder(task, start);
  for (Var variable : free) finder.Free(variable);
  return std::move(finder).Find(budget);
}

std::vector<double> LeastCosts(const Task& task, const Bounds& bounds) {
  std::vector<double> costs(task.operator_count());
  for (OperatorId op(0); op < task.operator_count(); ++op) {
    if (task.fixed_costs[op]) {
      costs[op] = *task.fixed_costs[op];
      continue;
    }
    const Range range =
        RangeOf(task.model->formulas, task.model->costs[task.calls[op]], bounds.ranges);
    costs[op] = range.empty() ? 0 : std::max(range.low, 0.0);
  }
  return costs;
}

}  // namespace surefoot::search
