// Effort as a dial, on the realistic roles of the benchmark.

#include <fstream>
#include <sstream>
#include <string>

#include "gmock/gmock.h"
#include "tests/search/example.h"

namespace surefoot {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string YamlOf(const std::string& name) {
  std::stringstream yaml;
  yaml << std::ifstream(SUREFOOT_SOURCE_DIR "/tests/bench/roles/core/" + name + "/role.yaml")
              .rdbuf();
  return yaml.str();
}

// It plans the role's own goals from its own state.
Example Family(const std::string& name) { return Example(YamlOf(name)); }

class AnytimeTest : public testing::TestWithParam<std::pair<const char*, double>> {};

TEST_P(AnytimeTest, EveryGoalIsPlannedNearTheLeastCost) {
  const auto [family, best_cost] = GetParam();
  const Example role = Family(family);
  const v1::Plan usual = role.Explain();
  EXPECT_THAT(VerdictsOf(usual), Not(HasSubstr("LIMIT_REACHED")));
  EXPECT_LE(usual.cost(), 1.4 * best_cost);
  EXPECT_EQ(StepsOf(Family(family).Explain()), StepsOf(usual));

  for (const PlanQuery& query :
       {PlanQuery{.strategy = Strategy::kFast}, PlanQuery{.effort = 15'000'000},
        PlanQuery{.strategy = Strategy::kOptimal, .effort = 60'000'000}}) {
    const v1::Plan plan = role.Explain(query);
    EXPECT_THAT(VerdictsOf(plan), Not(HasSubstr("LIMIT_REACHED"))) << query.effort;
    if (query.strategy == Strategy::kOptimal) {
      EXPECT_LE(plan.cost(), usual.cost());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Families, AnytimeTest,
                         testing::Values(std::pair("miner", 263.0), std::pair("trader", 19.0),
                                         std::pair("squad", 55.5)),
                         [](const auto& info) { return info.param.first; });

TEST(DialTest, AnInterruptionLeavesThePlanSoFar) {
  const Example role = Family("miner");
  const v1::Plan whole = role.Explain();
  int polls = 0;
  const auto interrupt = [&](int64_t) { return ++polls < 12 ? Limit::kNone : Limit::kTime; };
  const v1::Plan early = role.Explain({}, {.interrupt = interrupt});
  EXPECT_EQ(VerdictsOf(early), "armour PLANNED");
  EXPECT_LT(early.stats().effort(), whole.stats().effort() / 2);
}

TEST(DialTest, APlanIsImprovedBeforeTheTimeGoesOnAnUndecidedGoal) {
  std::string yaml = YamlOf("miner");
  yaml.insert(yaml.find("state:\n") + 7, "  n: 0\n");
  const Example role(yaml + "  - {name: up, postcondition: n += 2}\n");
  int polls = 0;
  const auto interrupt = [&](int64_t) { return ++polls < 2'500 ? Limit::kNone : Limit::kTime; };
  const auto goals =
      role.Goals({"ironHelmet && ironChestplate && ironLeggings && ironBoots", "n % 2 == 1"});
  const v1::Plan plan =
      role.Explain({.strategy = Strategy::kOptimal, .goals = goals}, {.interrupt = interrupt});
  EXPECT_EQ(plan.goals(1).limit(), v1::LIMIT_TIME);
  EXPECT_EQ(plan.goals(0).verdict(), v1::VERDICT_PLANNED);
  EXPECT_LT(plan.cost(), 1.2 * 263);
}

TEST(DialTest, ANumberMayHaveToFallBeforeItRises) {
  const v1::Plan plan = Example(R"(
name: Desert
types: {camp: [c0, c1, c2, c3, c4, c5, c6]}
state:
  at: {type: camp, initial: c0}
  mile[camp]: 0
  mile[c1]: 1
  mile[c2]: 2
  mile[c3]: 3
  mile[c4]: 4
  mile[c5]: 5
  mile[c6]: 6
  water: 0
  cache[camp]: 0
  cache[c0]: 100
goals: [{name: across, condition: at == c6}]
actions:
  - name: walk
    parameters: {to: camp}
    precondition: abs(mile[to] - mile[at]) == 1 and water >= 1
    postcondition: at = to; water -= 1
  - {name: bury, precondition: water >= 1, postcondition: "water -= 1; cache[at] += 1"}
  - {name: dig, precondition: "water < 4 and cache[at] >= 1", postcondition: "water += 1; cache[at] -= 1"}
)")
                            .Explain();
  EXPECT_EQ(VerdictsOf(plan), "across PLANNED");
}

}  // namespace
}  // namespace surefoot
