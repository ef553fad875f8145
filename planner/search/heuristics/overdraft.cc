#include "planner/search/heuristics/overdraft.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "planner/search/heuristics/lm_cut.h"

namespace surefoot::search {
namespace {

struct Supply {
  double amount = kInfinity;
  std::vector<std::pair<OperatorId, double>> takers;
};

void AddNumbers(const Task& task, const Word* start, Ranges at_goal,
                std::vector<Supply>& supplies) {
  const Model& model = *task.model;
  for (Fact fact : task.derived_preconditions[task.goal_rule()]) {
    AssumeTrue(model.formulas, task.conditions[fact], at_goal);
  }
  struct Flow {
    bool may_rise = false;
    bool may_fall = false;
    Supply supply;
  };
  absl::flat_hash_map<Var, Flow> flows;
  for (RuleId rule(0); rule < task.rule_count(); ++rule) {
    for (WriteId id : task.register_writes[rule]) {
      const Write& write = model.writes[id];
      Flow& flow = flows[write.variable];
      flow.may_rise |= write.increment.value_or(1) > 0;
      flow.may_fall |= write.increment.value_or(-1) < 0;
      if (write.increment && task.IsOperatorsOwn(rule)) {
        flow.supply.takers.emplace_back(OperatorId(int{rule}), std::abs(*write.increment));
      }
    }
  }
  for (Var variable : task.register_variables) {
    Flow& flow = flows[variable];
    const Scalar now = task.ValueOf(variable, start);
    if (flow.may_rise == flow.may_fall || !now.known()) continue;
    const double limit = flow.may_rise ? at_goal[variable].high : at_goal[variable].low;
    // The margin is for the rounding of doubles.
    flow.supply.amount = std::abs(limit - now.as_number()) +
                         1e-9 * (1 + std::abs(limit) + std::abs(now.as_number()));
    supplies.push_back(std::move(flow.supply));
  }
}

void AddFacts(const Task& task, std::vector<Supply>& supplies) {
  for (Fact fact(0); fact < task.first_test; ++fact) {
    if (!task.achievers[fact].empty()) continue;
    Supply supply = {.amount = 1};
    const auto clears_it = [&](const Update& update) {
      return update.word == WordOf(fact) && (update.clear & ~update.set & BitOf(fact)) != 0;
    };
    for (RuleId rule : task.triggers[fact]) {
      if (rule == task.goal_rule()) supply.amount = 0;
      if (task.IsOperatorsOwn(rule) && std::ranges::any_of(task.updates[rule], clears_it) &&
          std::ranges::count(task.slow_effects[rule], kNone, &SlowEffect::condition) ==
              std::ssize(task.slow_effects[rule])) {
        supply.takers.emplace_back(OperatorId(int{rule}), 1);
      }
    }
    supplies.push_back(std::move(supply));
  }
}

}  // namespace

bool IsOverdrawn(const Task& task, const Word* start, const Bounds& bounds, Budget& budget) {
  std::vector<Supply> supplies;
  AddNumbers(task, start, bounds.ranges, supplies);
  AddFacts(task, supplies);
  for (const Supply& supply : supplies) {
    if (supply.takers.empty() || !std::isfinite(supply.amount)) continue;
    std::vector<double> taken(task.operator_count());
    for (const auto& [op, amount] : supply.takers) taken[op] = amount;
    LmCut heuristic(task, taken, budget);
    if (!heuristic.Evaluate(start, kNone, kNone) || heuristic.estimate() > supply.amount)
      return true;
    if (!budget.Spend(task.relaxation_size)) return false;
  }
  return false;
}

}  // namespace surefoot::search
