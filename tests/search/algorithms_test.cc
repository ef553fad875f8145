// Small roles are mostly settled by the first, blind search. So the heuristics and the pruning
// are checked here on their own, on the same random roles.

#include <map>
#include <memory>
#include <set>

#include "gtest/gtest.h"
#include "planner/search/algorithms/astar.h"
#include "planner/search/algorithms/greedy.h"
#include "planner/search/algorithms/stubborn_sets.h"
#include "planner/search/heuristics/overdraft.h"
#include "planner/search/local/combine_steps.h"
#include "tests/search/compiled_example.h"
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
    if (!task.has_axioms()) StubbornSets(task).Prune(state.data(), ops);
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
  auto own_heuristic = std::make_unique<LmCut>(task, LeastCosts(task, bounds), budget);
  const Result best = AStar(task, start.data(), std::move(own_heuristic), budget).Resume();
  EXPECT_NEAR(best.solved() ? best.cost : -1, least, rounding);
  EXPECT_NEAR(PrunedLeastCost(task, start), least, rounding);
  EXPECT_EQ(GreedySearch(task, start.data(), budget).Resume().outcome,
            least >= 0 ? Outcome::kSolved : Outcome::kImpossible);
}

TEST(AlgorithmsTest, EachAgreesWithExhaustiveSearch) {
  for (const uint64_t seed : Seeds(1200)) {
    const std::string yaml = seed % 5 == 0 ? RandomDerivedRole(seed) : RandomRole(seed);
    CompiledExample role(yaml);
    const Exhaustive truth(role.state(), {}, 200);
    if (!truth.complete()) continue;
    const SearchLimits limits;
    Budget budget(limits);
    for (unsigned goals = 1; goals <= role.all_goals(); ++goals) {
      const auto task = role.TaskFor(goals);
      CheckAlgorithms(*task, task->Pack(role.values()), truth.LeastCost(goals).value_or(-1),
                      budget);
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", goals " << goals << '\n' << yaml;
    }
  }
}

TEST(AlgorithmsTest, StepsAreCombinedUnlessAStepBetweenNeedsThem) {
  CompiledExample role(R"(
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
  const OperatorId east(0);
  const OperatorId west(1);
  const OperatorId north(2);
  const OperatorId northeast(3);
  const OperatorId look(4);
  const SearchLimits limits;
  Budget budget(limits);
  const auto task = role.TaskFor(1);
  Steps steps = {west, east, east, north, east, look, west};
  CombineSteps(*task, task->Pack(role.values()).data(), budget, steps);
  EXPECT_EQ(steps, Steps({northeast, east, look, west}));
}

}  // namespace
}  // namespace surefoot::search
