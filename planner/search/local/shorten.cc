#include "planner/search/local/shorten.h"

#include <span>
#include <utility>

#include "planner/search/walk.h"

namespace surefoot::search {
namespace {

// The work is quadratic in the steps. This much is enough for some thousands of them.
constexpr int64_t kMostShorteningWork = 100'000'000;

// One pass from the first step to the last. Returns whether it left any out.
bool DropSteps(const Task& task, const Word* start, Budget& budget, int64_t& work_left,
               Result& result) {
  Steps& steps = result.steps;
  const size_t length = steps.size();
  Walk before(task, start);
  Walk trial = before;
  Steps rest;
  for (size_t next = 0; next < steps.size();) {
    // Leaving out either of two equal neighbours comes to the same thing.
    if (next == 0 || steps[next] != steps[next - 1]) {
      const int64_t work = (10 + task.words / 4) * static_cast<int64_t>(steps.size() - next);
      work_left -= work;
      if (work_left < 0 || !budget.Continue(work)) break;
      trial = before;
      rest.clear();
      for (OperatorId op : std::span(steps).subspan(next + 1)) {
        if (trial.Take(op)) rest.push_back(op);
      }
      if (task.IsGoal(trial.state()) && trial.cost() <= result.cost) {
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
}

}  // namespace surefoot::search
