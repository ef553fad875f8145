#include "planner/search/local/shorten.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "planner/search/walk.h"

namespace surefoot::search {
namespace {

// The work may be quadratic in the steps. This much is enough for some thousands of them.
constexpr int64_t kMostShorteningWork = 100'000'000;
// From here on it pays to find out first which steps are indispensable.
constexpr size_t kLongPlan = 48;

// The one operator among those with `uses` that can make the fact true, if there is just one.
std::optional<OperatorId> OnlyAchiever(const Task& task, Fact fact, std::span<const int> uses) {
  std::optional<OperatorId> only;
  for (const Achiever& achiever : task.achievers[fact]) {
    const OperatorId op = task.owners[achiever.rule];
    if (op == task.no_operator()) return std::nullopt;
    if (uses[op] == 0) continue;
    if (only && *only != op) return std::nullopt;
    only = op;
  }
  return only;
}

// By operator: whether it alone, of those with `uses`, achieves something that the goal or another
// such operator needs. No plan of those operators can do without it.
std::vector<bool> FindIndispensable(const Task& task, const Word* start,
                                    std::span<const int> uses) {
  std::vector<bool> found(task.operator_count());
  std::vector<bool> is_seen(task.fact_count());
  std::vector<RuleId> rules = {task.goal_rule()};
  while (!rules.empty()) {
    const RuleId rule = rules.back();
    rules.pop_back();
    for (const Fact fact : task.preconditions[rule]) {
      if (is_seen[fact] || !(task.IsStored(fact) || task.IsTest(fact))) continue;
      is_seen[fact] = true;
      if (task.Holds(fact, start)) continue;
      const std::optional<OperatorId> op = OnlyAchiever(task, fact, uses);
      if (!op || found[*op]) continue;
      found[*op] = true;
      rules.push_back(Task::RuleOf(*op));
    }
  }
  return found;
}

// By operator: whether the steps have it just once, and need it. Empty for a short plan.
std::vector<bool> FindVitalSteps(const Task& task, const Word* start, const Steps& steps) {
  if (steps.size() < kLongPlan) return {};
  std::vector<int> uses(task.operator_count());
  for (const OperatorId op : steps) ++uses[op];
  std::vector<bool> vital = FindIndispensable(task, start, uses);
  for (const OperatorId op : steps) vital[op] = vital[op] && uses[op] == 1;
  return vital;
}

// Whether every plan has all these steps, at the same cost. A* is slow to see that of a long plan.
bool IsInevitable(const Task& task, const Word* start, const Steps& steps) {
  std::vector<bool> left =
      FindIndispensable(task, start, std::vector<int>(task.operator_count(), 1));
  for (const OperatorId op : steps) {
    if (!left[op] || !task.fixed_costs[op]) return false;
    left[op] = false;
  }
  return true;
}

// One pass from the first step to the last. Returns whether it left any out.
bool DropSteps(const Task& task, const Word* start, Budget& budget, int64_t& work_left,
               Result& result) {
  const std::vector<bool> vital = FindVitalSteps(task, start, result.steps);
  const auto is_vital = [&](OperatorId op) { return !vital.empty() && vital[op]; };
  Steps& steps = result.steps;
  const size_t length = steps.size();
  Walk before(task, start);
  Walk trial = before;
  Steps rest;
  for (size_t next = 0; next < steps.size();) {
    // Leaving out either of two equal neighbours comes to the same thing.
    if (!is_vital(steps[next]) && (next == 0 || steps[next] != steps[next - 1])) {
      trial = before;
      rest.clear();
      size_t later = next + 1;
      for (; later < steps.size(); ++later) {
        if (trial.Take(steps[later])) {
          rest.push_back(steps[later]);
        } else if (is_vital(steps[later])) {
          break;
        }
      }
      const int64_t work =
          (10 + task.words / 4 + task.extra_step_work) * static_cast<int64_t>(later - next);
      work_left -= work;
      if (work_left < 0 || !budget.Continue(work)) break;
      if (later == steps.size() && task.IsGoal(trial.state()) && trial.cost() <= result.cost) {
        steps.resize(next);
        steps.insert(steps.end(), rest.begin(), rest.end());
        result.cost = trial.cost();
        continue;
      }
    }
    before.Take(steps[next++]);
  }
  return steps.size() < length;
}

}  // namespace

void Shorten(const Task& task, const Word* start, Budget& budget, Result& result) {
  const auto costs_something = [&](OperatorId op) { return task.fixed_costs[op].value_or(0) > 0; };
  if (result.optimal && std::ranges::all_of(result.steps, costs_something)) return;
  Walk walk(task, start);
  Steps applying;
  for (OperatorId op : result.steps) {
    if (walk.Take(op)) applying.push_back(op);
  }
  result.steps = std::move(applying);
  result.cost = walk.cost();
  int64_t work_left = kMostShorteningWork;
  while (DropSteps(task, start, budget, work_left, result)) {
  }
  result.optimal |= result.cost == 0;
  if (result.steps.size() >= kLongPlan) result.optimal |= IsInevitable(task, start, result.steps);
}

}  // namespace surefoot::search
