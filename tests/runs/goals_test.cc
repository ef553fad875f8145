// Goals that become active, open and are deferred while an instance runs.

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/runs/scripted_run.h"

namespace surefoot::testing {
namespace {

using ::testing::HasSubstr;

constexpr char kSettler[] = R"(
name: Settler
state: {hunger: 0, wood: 0, fence: false}
goals:
  - {name: fed, when: hunger > 50, condition: hunger < 20, utility: hunger}
  - {name: stocked, condition: wood >= 3, utility: 60}
  - {name: fenced, condition: fence, utility: 10}
actions:
  - {name: eat, postcondition: hunger -= 30}
  - {name: chop, postcondition: wood += 1}
  - {name: build, postcondition: fence = true}
)";

constexpr char kSentry[] = R"yaml(
name: Sentry
types: {gate: [north, south]}
state: {"alarm[gate]": false, "shut[gate]": false, rounds: 0}
goals:
  - {name: secure, each: {g: gate}, when: "alarm[g]", condition: "shut[g]", priority: CRITICAL}
  - {name: patrolled, condition: rounds >= 2}
actions:
  - {name: shut, parameters: {g: gate}, postcondition: "shut[g] = true"}
  - {name: walk, postcondition: rounds += 1}
)yaml";

TEST(Commitment, OutlivesItsRunAndEndsOnceTheGoalHolds) {
  ScriptedRuns settler(kSettler);
  settler.Update(Values("hunger=70 wood=3 fence=true"));
  settler.Script("eat", {"hunger=40", "fail"});
  EXPECT_EQ(settler.Think(), "eat eat! ACTION_FAILED");
  EXPECT_FALSE(settler.result().all_goals_hold());
  EXPECT_EQ(settler.Think(), "eat OK");
  EXPECT_TRUE(settler.memory().empty());
  settler.Update(Values("hunger=40"));
  EXPECT_EQ(settler.Think(), "OK");
  EXPECT_TRUE(settler.result().all_goals_hold());
}

TEST(Commitment, EndsIfAnOutsideUpdateMeetsTheGoal) {
  ScriptedRuns settler(kSettler);
  settler.Update(Values("hunger=70 wood=3 fence=true"));
  settler.Script("eat", {"hunger=40", "fail"});
  settler.Think();
  settler.Update(Values("hunger=5"));
  settler.Update(Values("hunger=40"));
  EXPECT_EQ(settler.Think(), "OK");
}

TEST(Commitment, IsNotMadeForAGoalThatIsDeferred) {
  ScriptedRuns settler(kSettler);
  settler.Update(Values("hunger=55 wood=2 fence=true"));
  EXPECT_EQ(settler.Think("options {max_goals: 1}"), "chop OK");
  EXPECT_FALSE(settler.result().all_goals_hold());
  settler.Update(Values("hunger=45"));
  EXPECT_EQ(settler.Think(), "OK");
}

TEST(Opening, StopsAPlanOnlyOnceTheGoalOutranksAllThatIsLeft) {
  for (const auto& [hunger, rows] : {std::pair("hunger=65", "chop eat eat chop chop build OK"),
                                     std::pair("hunger=55", "chop chop chop eat eat build OK")}) {
    ScriptedRuns settler(kSettler);
    settler.Script("chop", {std::string("wood=1 ") + hunger});
    EXPECT_EQ(settler.Think("max_replans: 1"), rows);
    EXPECT_EQ(settler.result().replans(), 1);
  }
}

TEST(Opening, IsLeftForTheNextRunIfThinkMayNotReplan) {
  ScriptedRuns settler(kSettler);
  settler.Script("chop", {"wood=1 hunger=90"});
  EXPECT_EQ(settler.Think(), "chop chop chop build OK");
  EXPECT_FALSE(settler.result().all_goals_hold());
}

TEST(Opening, IsNotWhatThePlanPredicted) {
  const std::string role =
      absl::StrReplaceAll(kSettler, {{"wood += 1", "wood += 1; hunger += 35"}});
  EXPECT_EQ(ScriptedRuns(role).Think("max_replans: 3"), "chop chop chop build OK");
  EXPECT_EQ(ScriptedRuns(role).Serve(), "chop chop chop build eat eat eat OK");
}

TEST(Opening, AGoalThatIsSetAsideForAnotherFailsNoRun) {
  ScriptedRuns settler(kSettler);
  settler.Script("chop", {"wood=1 hunger=65"});
  EXPECT_EQ(settler.Think("max_replans: 1 options {max_goals: 1}"), "chop eat eat OK");
}

TEST(Opening, OfACriticalGoalStopsThePlan) {
  ScriptedRuns sentry(kSentry);
  sentry.Script("walk", {"rounds=1 alarm[south]=true"});
  EXPECT_EQ(sentry.Think(), "walk GOAL_BROKEN");
  EXPECT_THAT(sentry.result().message(), HasSubstr("`secure(south)` has become active"));
  ScriptedRuns alert(kSentry);
  alert.Script("walk", {"rounds=1 alarm[south]=true"});
  EXPECT_EQ(alert.Think("max_replans: 1"), "walk shut(south) walk OK");
}

TEST(Opening, ACriticalGoalThatWasUnknownOpensWhenItIsReportedFalse) {
  const std::string role = R"(
name: Diver
state: {safe: {type: bool}, depth: 0}
goals: [{name: safe, condition: safe, priority: CRITICAL}, {name: deep, condition: depth >= 2}]
actions: [{name: sink, postcondition: depth += 1}]
)";
  ScriptedRuns diver(role);
  diver.Script("sink", {"depth=1 safe=false"});
  EXPECT_EQ(diver.Think(), "sink GOAL_BROKEN");
  ScriptedRuns lucky(role);
  lucky.Script("sink", {"depth=1 safe=true"});
  EXPECT_EQ(lucky.Think(), "sink sink OK");
}

TEST(Each, AnObjectWhoseStepFailedDoesNotStopTheOthersInTheNextRun) {
  ScriptedRuns sentry(kSentry);
  sentry.Update(Values("alarm[north]=true alarm[south]=true rounds=2"));
  sentry.Script("shut(north)", {"fail", "fail"});
  EXPECT_EQ(sentry.Think(), "shut(north)! ACTION_FAILED");
  EXPECT_EQ(sentry.Think(), "shut(south) shut(north)! ACTION_FAILED");
}

TEST(UnknownWhen, IsObservedAndItsAnswerCostsNoReplan) {
  const std::string role = R"(
name: Warden
state: {smoke: {type: bool}, out: false}
goals: [{name: escaped, when: smoke, condition: out, priority: CRITICAL}]
actions: [{name: sniff, observes: [smoke]}, {name: flee, postcondition: out = true}]
)";
  for (const auto& [answer, rows] :
       {std::pair("smoke=true", "sniff flee OK"), std::pair("smoke=false", "sniff OK")}) {
    ScriptedRuns warden(role);
    warden.Script("sniff", {answer});
    EXPECT_EQ(warden.Think(), rows);
    EXPECT_TRUE(warden.result().all_goals_hold());
  }
}

TEST(UnknownWhen, IsWaitedForIfItIsExternal) {
  const std::string role = R"(
name: Warden
state: {smoke: {type: bool, external: true}, out: false}
goals: [{name: escaped, when: smoke, condition: out}]
actions: [{name: flee, postcondition: out = true}]
)";
  ScriptedRuns warden(role);
  EXPECT_EQ(warden.Serve(), "WAITING");
  EXPECT_EQ(warden.Think(), "NO_PLAN");
  EXPECT_THAT(warden.result().message(), HasSubstr("Its `when` is unknown"));
  ASSERT_EQ(warden.result().waits_size(), 1);
  EXPECT_EQ(warden.result().waits(0).variables(0), "smoke");

  ScriptedRuns asking(absl::StrReplaceAll(
      role, {{"actions: [", "actions: [{name: ask, observes: [smoke], within: 1h}, "}}));
  EXPECT_EQ(asking.Think(), "ask… WAITING");
  EXPECT_EQ(asking.Think(), "WAITING");
  asking.Update(Values("smoke=true"));
  EXPECT_EQ(asking.Think(), "flee OK");
}

}  // namespace
}  // namespace surefoot::testing
