// Small roles are mostly settled by the first, blind search. So the heuristics and the pruning
// are checked here on their own, on the same random roles.

#include <map>
#include <set>

#include "gtest/gtest.h"
#include "planner/compile/compiler.h"
#include "planner/search/algorithms/astar.h"
#include "planner/search/algorithms/combine_steps.h"
#include "planner/search/algorithms/greedy.h"
#include "planner/search/algorithms/stubborn_sets.h"
#include "planner/search/heuristics/overdraft.h"
#include "tests/search/example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/random_role.h"
#include "tests/search/seeds.h"

namespace surefoot::search {
namespace {

// The least cost, or -1, by a plain search that tries only what stubborn sets leave.
double PrunedLeastCost(const Task& task, const PackedState& start) {
  std::multimap<double, PackedState> frontier = {{0, start}};
  std::set<PackedState> seen;
  std::vector<OperatorId> ops;
  for (; !frontier.empty(); frontier.erase(frontier.begin())) {
    const auto& [cost, state] = *frontier.begin();
    if (task.IsGoal(state.data())) return cost;
    if (!seen.insert(state).second) continue;
    task.Applicable(state.data(), ops);
    StubbornSets(task).Prune(state.data(), ops);
    for (OperatorId op : ops) {
      PackedState next = state;
      task.Apply(op, state.data(), next.data());
      frontier.emplace(cost + task.Cost(op, state.data()), next);
    }
  }
  return -1;
}

void CheckAlgorithms(const Task& task, const PackedState& start, double least, Budget& budget) {
  const Bounds bounds = FindBounds(task, start.data(), budget).value();
  EXPECT_TRUE(bounds.may_hold[task.goal()] || least < 0);
  EXPECT_TRUE(!IsOverdrawn(task, start.data(), bounds, budget) || least < 0);
  LmCut heuristic(task, LeastCosts(task, bounds), budget);
  const double rounding = 1e-9 * (2 + least);
  if (least >= 0) {
    ASSERT_TRUE(heuristic.Evaluate(start.data(), kNone, kNone));
    EXPECT_LE(heuristic.estimate(), least + rounding);
  }
  const Result best = AStar(task, start.data(), {.heuristic = &heuristic}, budget);
  EXPECT_NEAR(best.solved() ? best.cost : -1, least, rounding);
  EXPECT_NEAR(PrunedLeastCost(task, start), least, rounding);
  EXPECT_EQ(Greedy(task, start.data(), budget).outcome,
            least >= 0 ? Outcome::kSolved : Outcome::kImpossible);
}

TEST(AlgorithmsTest, EachAgreesWithExhaustiveSearch) {
  for (const uint64_t seed : Seeds(1200)) {
    const std::string yaml = RandomRole(seed);
    const Example example(yaml);
    const Exhaustive truth(example.state(), {}, 200);
    if (!truth.complete()) continue;
    const SearchLimits limits;
    Budget budget(limits);
    Valuation values;
    const auto compiled = example.planner().compiler().Compile(example.state(), nullptr,
                                                               Detail::kFolded, budget, values);
    const int goal_count = std::ssize((*compiled)->goals());
    for (unsigned subset = 1; subset < 1U << goal_count; ++subset) {
      GoalSet goals;
      for (int goal = 0; goal < goal_count; ++goal) {
        if (subset >> goal & 1) goals.push_back(goal);
      }
      const auto task = (*compiled)->TaskFor(goals, {}, budget);
      CheckAlgorithms(*task, task->Pack(values), truth.LeastCost(subset).value_or(-1), budget);
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", goals " << subset << '\n' << yaml;
    }
  }
}

TEST(AlgorithmsTest, StepsAreCombinedUnlessAStepBetweenNeedsThem) {
  const Example example(R"(
name: Grid
state: {x: 0, y: 0, seen: false}
goals: [{name: there, condition: x == 1 && y == 1 && seen}]
actions:
  - {name: east, postcondition: x += 1}
  - {name: west, postcondition: x -= 1}
  - {name: north, postcondition: y += 1}
  - {name: northeast, postcondition: "x += 1, y += 1"}
  - {name: look, precondition: x >= 2, postcondition: seen = true}
)");
  enum : uint8_t { kEast, kWest, kNorth, kNortheast, kLook };
  const SearchLimits limits;
  Budget budget(limits);
  Valuation values;
  const auto compiled = example.planner().compiler().Compile(example.state(), nullptr,
                                                             Detail::kFolded, budget, values);
  const auto task = (*compiled)->TaskFor({0}, {}, budget);
  Steps steps = {kWest, kEast, kEast, kNorth, kEast, kLook, kWest};
  CombineSteps(*task, task->Pack(values).data(), budget, steps);
  EXPECT_EQ(steps, Steps({kNortheast, kEast, kLook, kWest}));
}

}  // namespace
}  // namespace surefoot::search
