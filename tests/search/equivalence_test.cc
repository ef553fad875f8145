// On random roles, two ways of asking that must give the same plan.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/random_role.h"
#include "tests/search/seeds.h"

namespace surefoot {
namespace {

TEST(EquivalenceTest, ARequestsGoalsArePlannedLikeTheRoles) {
  for (const uint64_t seed : Seeds(200)) {
    const std::string yaml = RandomRole(seed);
    const Example example(yaml);
    const auto goals = std::make_shared<std::vector<Goal>>(example.world().role().goals);
    ASSERT_EQ(example.Explain({.effort = 100'000, .goals = goals}).DebugString(),
              example.Explain({.effort = 100'000}).DebugString())
        << "seed " << seed << '\n'
        << yaml;
  }
}

TEST(EquivalenceTest, NoPlanDependsOnEarlierRequests) {
  for (const uint64_t seed : Seeds(200)) {
    const auto random_role = seed % 4 == 0 ? RandomDerivedRole : RandomRole;
    const std::string yaml = random_role(seed * kFlavors + static_cast<int>(Flavor::kObjects));
    const Example example(yaml);
    const Exhaustive truth(example.state(), {}, 24);
    for (size_t next = 0; next < truth.reached().size(); next += 4) {
      const State& state = truth.reached()[next].state;
      const PlanQuery query = {.strategy = static_cast<Strategy>(next % 3), .effort = 50'000};
      const auto explain = [&](const Planner& planner) {
        return PlanAndExplain(planner, state, query).value().message.DebugString();
      };
      ASSERT_EQ(explain(example.planner()), explain(Planner(state.shared_world())))
          << "seed " << seed << ", state " << next << '\n'
          << yaml;
    }
  }
}

// A role of counters gets a goal and an action that may fit the pattern, with `fulfills` or
// without.
TEST(EquivalenceTest, UpkeepOnlyAddsAHarmlessStep) {
  int top_ups = 0;
  const auto seeds = Seeds(200);
  for (const uint64_t seed : seeds) {
    std::string yaml = RandomRole(seed * kFlavors + static_cast<int>(Flavor::kCounters));
    yaml.insert(yaml.find("goals:\n") + 7, "  - {name: stocked, condition: n1 >= 0}\n");
    yaml += "  - {name: stock, precondition: n1 <= 1, postcondition: n1 = 3";
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << yaml);
    const Example example(yaml + ", fulfills: [stocked]}\n");
    const Example plain(yaml + "}\n");
    const PlanQuery query = {.effort = 100'000};
    const Plan plan = example.planner().MakePlan(example.state(), query).value();
    State state = example.state();
    std::vector<Call> others;
    for (const PlannedStep& step : plan.steps) {
      ASSERT_TRUE(TakeStep(step.call, state));
      if (step.upkeep_for < 0) {
        others.push_back(step.call);
        continue;
      }
      ++top_ups;
      EXPECT_EQ(step.call, example.CallOf("stock"));
      EXPECT_EQ(std::ranges::count(plan.steps, step.call, &PlannedStep::call), 1);
    }
    for (const GoalVerdict& one : plan.goals) {
      EXPECT_TRUE(one.verdict > Verdict::kPlanned ||
                  Holds(example.world().role().goals[one.goal], state));
    }
    const Plan without = plain.planner().MakePlan(plain.state(), query).value();
    EXPECT_TRUE(std::ranges::equal(others, without.steps, {}, {}, &PlannedStep::call));
  }
  EXPECT_GE(top_ups, std::ssize(seeds) / 50);
}

}  // namespace
}  // namespace surefoot
