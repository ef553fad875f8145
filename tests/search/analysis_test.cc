#include "gmock/gmock.h"
#include "planner/analysis/role_analysis.h"
#include "tests/search/example.h"

namespace surefoot {
namespace {

constexpr char kFlawed[] = R"(
name: Flawed
state: {gold: 0, fuel: 9, song: false, whole: true}
invariants: [whole]
goals: [{name: rich, condition: gold > 5}, {name: fuelled, condition: fuel > 0}]
actions:
  - {name: work, precondition: gold < 10, postcondition: gold += 1, fulfills: [rich]}
  - {name: splurge, precondition: gold > 10, postcondition: gold -= 10}
  - {name: sing, postcondition: song = true}
  - {name: smash, postcondition: "whole = false, gold += 0"}
  - {name: refuel, precondition: fuel < 5, postcondition: "fuel = 9, gold -= 1", fulfills: [fuelled]}
)";

TEST(AnalysisTest, FindsActionsThatCanNeverRun) {
  const std::vector<DeadAction> dead = FindDeadActions(Example(kFlawed).state()).value();
  ASSERT_EQ(dead.size(), 3U);
  EXPECT_EQ(dead[0].action, 1);
  EXPECT_EQ(dead[0].condition, "gold > 10");
  EXPECT_EQ(dead[1].condition, "whole");
  EXPECT_TRUE(dead[1].is_invariant);
  EXPECT_EQ(dead[2].condition, "fuel < 5");
}

TEST(AnalysisTest, FindsActionsThatServeNoGoal) {
  EXPECT_THAT(FindAimlessActions(Example(kFlawed).world().role()), ::testing::ElementsAre(2));
}

TEST(AnalysisTest, SaysWhyUpkeepNarrowlyMisses) {
  const Example flawed(kFlawed);
  EXPECT_TRUE(FindUpkeep(flawed.world().role(), 0, 0).applies);
  const UpkeepFinding finding = FindUpkeep(flawed.world().role(), 1, 4);
  EXPECT_TRUE(finding.narrowly_missed);
  EXPECT_EQ(finding.why_not, "it assigns more than `fuel`");
}

}  // namespace
}  // namespace surefoot
