// How an instance's memory shapes its plans.

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"

namespace surefoot {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;

constexpr char kFleet[] = R"(
name: Fleet
types: {host: [a, b, c]}
state: {"up[host]": true, "new[host]": false}
goals:
  - {name: up, condition: 'all(up[h] for h in host)', priority: HIGH}
  - {name: current, condition: 'all(new[h] for h in host)'}
actions:
  - {name: stop, parameters: {h: host}, precondition: "up[h]", postcondition: "up[h] = false"}
  - {name: flash, parameters: {h: host}, precondition: "not up[h]", postcondition: "new[h] = true"}
  - {name: start, parameters: {h: host}, precondition: "not up[h]", postcondition: "up[h] = true"}
)";
constexpr char kOneAtATime[] =
    "stop a, flash a, start a, stop b, flash b, start b, stop c, flash c, start c";

TEST(UndoneTest, NothingStaysDownLongerThanItMust) {
  EXPECT_EQ(StepsOf(Example(kFleet).Explain()), kOneAtATime);
}

TEST(UndoneTest, NorWhenAnInvariantTiesAllTheSteps) {
  const v1::Plan plan =
      Example(kFleet + std::string("invariants: ['up[a] or up[b] or up[c]']")).Explain();
  ASSERT_EQ(plan.steps_size(), 9);
  for (int step = 0; step < 9; step += 3) {
    EXPECT_EQ(plan.steps(step).action(), "stop");
    EXPECT_EQ(plan.steps(step + 2).action(), "start");
  }
}

TEST(UndoneTest, PartsAreNotedAndDroppedOnceTheGoalHolds) {
  Example fleet(kFleet);
  const std::vector<Goal>& goals = fleet.world().role().goals;
  std::vector<GoalPart> undone =
      PartsUndoneBy(goals[0], fleet.state(), Predict(fleet.CallOf("stop b"), fleet.state()));
  EXPECT_THAT(undone, ElementsAre(GoalPart{"up", "up[b]"}));
  fleet.Set("up[a]", Value::Bool(false)).Set("up[b]", Value::Bool(false));
  const auto restores = [&](const char* call) {
    return Restores(goals, undone, fleet.state(), Predict(fleet.CallOf(call), fleet.state()));
  };
  EXPECT_TRUE(restores("start b"));
  EXPECT_FALSE(restores("start a"));
  DropRestored(goals, fleet.state(), undone);
  EXPECT_EQ(undone.size(), 1U);
  DropRestored(goals, fleet.Set("up[b]", Value::Bool(true)).state(), undone);
  EXPECT_EQ(undone.size(), 1U);
  DropRestored(goals, fleet.Set("up[a]", Value::Bool(true)).state(), undone);
  EXPECT_TRUE(undone.empty());
}

TEST(UndoneTest, OnlyItsOwnPartsOfAnUnreachableGoalArePursued) {
  Example fleet(kFleet);
  for (const char* host : {"up[a]", "up[b]", "up[c]"}) fleet.Set(host, Value::Bool(false));
  const v1::Plan plan =
      fleet.Explain({.excluded = {fleet.CallOf("start a"), fleet.CallOf("flash a")},
                     .undone = {{"up", "up[a]"}, {"up", "up[b]"}}});
  EXPECT_EQ(StepsOf(plan), "start b");
  EXPECT_EQ(VerdictsOf(plan), "up UNREACHABLE, current UNREACHABLE");
  EXPECT_THAT(plan.steps(0).serves_goals(), ElementsAre("up"));
  EXPECT_TRUE(plan.goals(0).lacks_calls());
  EXPECT_THAT(plan.goals(0).explanation(), EndsWith("The plan does bring about `up[b]`."));
}

TEST(UndoneTest, ARestoredPartIsNotUndoneAgainForALowerGoal) {
  Example fleet(kFleet);
  fleet.Set("up[a]", Value::Bool(false));
  const v1::Plan plan = fleet.Explain({.goals = fleet.Goals({"up[a] and up[b]", "not up[b]"}),
                                       .excluded = {fleet.CallOf("start a")},
                                       .undone = {{"g1", "up[b]"}}});
  EXPECT_EQ(VerdictsOf(plan), "g1 UNREACHABLE, g2 CONFLICT");
  EXPECT_THAT(plan.goals(1).conflicts_with(), ElementsAre("g1"));
}

TEST(UndoneTest, WhatIsDownAlreadyComesUpFirst) {
  EXPECT_EQ(
      StepsOf(
          Example(kFleet).Set("up[c]", Value::Bool(false)).Explain({.undone = {{"up", "up[c]"}}})),
      "flash c, start c, stop a, flash a, start a, stop b, flash b, start b");
}

constexpr char kOuting[] = R"(
name: Outing
state: {coach: false, lunch: false}
goals:
  - {name: square, condition: coach == lunch, priority: CRITICAL}
  - {name: arranged, condition: coach and lunch}
actions:
  - {name: hire, precondition: not coach, postcondition: coach = true, within: 1h}
  - {name: order, precondition: coach, postcondition: lunch = true, cost: 5}
  - {name: release, precondition: coach and not lunch, postcondition: coach = false}
)";

TEST(UndoneTest, WorkThatIsHalfDoneGoesForward) {
  Example outing(kOuting);
  outing.Set("coach", Value::Bool(true));
  EXPECT_EQ(StepsOf(outing.Explain()), "release, hire, order");
  EXPECT_EQ(StepsOf(outing.Explain({.undone = {{"square", "coach == lunch"}}})), "order");
}

TEST(PendingTest, APlanCountsOnIt) {
  const Example outing(kOuting);
  const Changes hired = Predict(outing.CallOf("hire"), outing.state());
  EXPECT_EQ(StepsOf(outing.Explain({.pending = hired})), "order");
  const v1::Plan plan = outing.Explain({.goals = outing.Goals({"coach"}), .pending = hired});
  EXPECT_EQ(StepsOf(plan), "");
  EXPECT_EQ(VerdictsOf(plan), "g1 PLANNED");
}

TEST(SuspensionTest, CoversEveryCallOfTheAction) {
  const Example fleet(kFleet);
  const v1::Plan plan = fleet.Explain({.suspended = {fleet.CallOf("flash a").action}});
  EXPECT_EQ(VerdictsOf(plan), "up ALREADY_HOLDS, current UNREACHABLE");
  EXPECT_TRUE(plan.goals(1).lacks_calls());
}

TEST(CooldownTest, WhatIsLeftCountsAsCostForThatCallAlone) {
  const Example mage(R"(
name: Mage
types: {spell: [fire, ice]}
state: {won: false, "price[spell]": 1, "price[ice]": 4}
goals: [{name: won, condition: won}]
actions: [{name: cast, parameters: {s: spell}, postcondition: won = true, cost: "price[s]"}]
)");
  const v1::Plan soon = mage.Explain({.cooldowns = {{mage.CallOf("cast fire"), 2.5}}});
  EXPECT_EQ(StepsOf(soon), "cast fire");
  EXPECT_EQ(soon.cost(), 3.5);
  EXPECT_EQ(StepsOf(mage.Explain({.cooldowns = {{mage.CallOf("cast fire"), 60}}})), "cast ice");
}

TEST(WaitsTest, NamesTheExternalEntriesThatMayHelp) {
  const Example role(R"(
name: Release
types: {team: [dev, ops]}
state:
  signed[team]: {initial: false, external: true}
  sunny: {initial: false, external: true}
  out: false
  tanned: false
  holiday: false
goals: [{name: out, condition: out}, {name: tanned, condition: tanned}]
actions:
  - {name: ship, precondition: 'all(signed[t] for t in team)', postcondition: out = true}
  - {name: bask, precondition: sunny and holiday, postcondition: tanned = true}
)");
  const v1::Plan plan = role.Explain();
  EXPECT_THAT(plan.goals(0).waits_for(), ElementsAre("signed[dev]", "signed[ops]"));
  EXPECT_THAT(plan.goals(1).waits_for(), ElementsAre());
}

}  // namespace
}  // namespace surefoot
