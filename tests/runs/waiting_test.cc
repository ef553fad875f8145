// Observations, pending steps, pauses and giving up.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "planner/base/times.h"
#include "tests/runs/scripted_run.h"

namespace surefoot::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;

constexpr char kLaunch[] = R"(
name: Launch
state: {healthy: false, routed: false, announced: false}
goals: [{name: live, condition: routed}, {name: announced, condition: announced, priority: LOW}]
actions:
  - {name: start, postcondition: healthy = true, within: 2m}
  - {name: route, precondition: healthy, postcondition: routed = true}
  - {name: announce, postcondition: announced = true}
)";

constexpr char kFlaky[] = R"(
name: Flaky
state: {sent: false}
goals: [{name: sent, condition: sent}]
actions:
  - {name: send, postcondition: sent = true, max_attempts: 3, backoff: 10s}
  - {name: post, postcondition: sent = true, cost: 5}
)";

constexpr char kClaim[] = R"(
name: Claim
state:
  amount: {type: int}
  order: {type: json}
  decision: {values: [approved, rejected], external: true}
  paid: false
goals: [{name: paid, condition: paid}]
actions:
  - {name: lookUp, observes: [amount, order]}
  - {name: ask, precondition: amount > 100, observes: [decision], within: 72h}
  - {name: pay, precondition: amount <= 100 or decision == "approved", postcondition: paid = true}
)";

absl::Duration LeftOf(const v1::Wait& wait, const MachineRig& rig) {
  return ReadTime(wait.until()) - rig.now();
}

TEST(Pending, ThinkDoesWhatItCanAndMeasuresAtGrowingIntervals) {
  ScriptedRuns launch(kLaunch);
  launch.Script("start", {""});
  launch.BeginThink();
  EXPECT_TRUE(launch.rows().front().drift().empty());
  std::vector<std::string> readings(30);
  readings.emplace_back("healthy=true");
  launch.ScriptMeasurements(readings);
  const absl::Time start = launch.now();
  EXPECT_EQ(launch.Finish(), "start… announce route OK");
  EXPECT_THAT(launch.now() - start, AllOf(Ge(absl::Seconds(30)), Le(absl::Minutes(2))));
  EXPECT_EQ(launch.plans(), 1);
}

TEST(Pending, AnOutsideReportEndsTheWaitAtOnce) {
  ScriptedRuns launch(kLaunch);
  launch.Script("start", {""});
  launch.BeginThink();
  const absl::Time start = launch.now();
  launch.Update(Values("healthy=true"));
  EXPECT_EQ(launch.Finish(), "start… announce route OK");
  EXPECT_EQ(launch.now(), start);
}

TEST(Pending, ALaterRunCountsOnItAndCostsNothing) {
  ScriptedRuns launch(kLaunch);
  launch.Script("start", {""});
  EXPECT_EQ(launch.Think("max_wait { seconds: 119 }"), "start… announce WAITING");
  EXPECT_EQ(launch.result().message(), "waiting for `healthy`, after `start`");
  EXPECT_TRUE(launch.result().waits(0).needs_measuring());
  const int writes = launch.writes();
  EXPECT_EQ(launch.Think("max_wait {}"), "WAITING");
  EXPECT_TRUE(launch.ending().nothing_to_do);
  EXPECT_EQ(launch.Handle(), "route~ PRECONDITION_STALE");
  EXPECT_EQ(launch.writes(), writes);
}

TEST(Pending, AGoalThatOnlyItWillReachIsWaitedFor) {
  ScriptedRuns launch(absl::StrReplaceAll(kLaunch, {{"condition: routed", "condition: healthy"}}));
  launch.Script("start", {""});
  EXPECT_EQ(launch.Think("max_wait {}"), "start… announce WAITING");
  launch.BeginThink();
  launch.Update(Values("healthy=true"));
  EXPECT_EQ(launch.Finish(), "OK");
}

TEST(Pending, LastsUntilItReadsAsPredicted) {
  ScriptedRuns build(R"(
name: Build
state: {stage: idle}
goals: [{name: built, condition: stage == "done"}]
actions: [{name: build, postcondition: stage = "done", within: 1h}]
)");
  build.Script("build", {"stage=queued"});
  EXPECT_EQ(build.Think(), "build… WAITING");
  build.Update(Values("stage=running"));
  EXPECT_EQ(build.Think(), "WAITING");
  build.Update(Values("stage=done"));
  EXPECT_TRUE(build.memory().empty());
}

TEST(Pending, RunningOutIsAMissInWhicheverRunComesNext) {
  ScriptedRuns launch(kLaunch);
  launch.Script("start", {"", ""});
  launch.Think("max_wait {}");
  launch.Pass(absl::Minutes(2));
  EXPECT_EQ(launch.Think(), "NO_PLAN");
  EXPECT_THAT(launch.result().message(), HasSubstr("gave up on `start`"));
  EXPECT_EQ(launch.Think(), "start… route~ PRECONDITION_STALE");
  EXPECT_EQ(launch.KeysOf("start"), "aa");
}

TEST(Pending, AStepThatWasInDoubtCanBeToo) {
  ScriptedRuns launch(kLaunch);
  launch.Script("start", {"unknown"});
  launch.Think();
  v1::ResolveStepRequest request;
  request.set_resolution(v1::RESOLUTION_EXECUTED);
  request.set_keep_unreported(true);
  launch.Resolve(request);
  EXPECT_EQ(launch.Think("max_wait {}"), "announce WAITING");
}

TEST(Pending, NothingIsTakenDownToWaitForIt) {
  ScriptedRuns move(R"(
name: Move
state: {copied: false, serving: true, switched: false}
goals: [{name: serving, condition: serving}, {name: switched, condition: switched}]
actions:
  - {name: copy, postcondition: copied = true, within: 2h}
  - {name: halt, precondition: serving, postcondition: serving = false}
  - {name: switch, precondition: copied and not serving, postcondition: switched = true}
  - {name: resume, precondition: not serving, postcondition: serving = true}
)");
  move.Script("copy", {""});
  EXPECT_EQ(move.Think(), "copy… WAITING");
  move.Update(Values("copied=true"));
  EXPECT_EQ(move.Think(), "halt switch resume OK");
}

TEST(Pending, AStepThatIsDecidedWhateverTheAnswerDoesNotWaitForIt) {
  ScriptedRuns claim(absl::StrReplaceAll(
      kClaim, {{"  paid: false", "  paid: false\n  urgent: {initial: false, external: true}"},
               {"amount <= 100 or", "amount <= 100 or urgent or"}}));
  claim.Script("lookUp", {"amount=500 order=7"});
  EXPECT_EQ(claim.Serve(), "lookUp ask… WAITING");
  claim.Update(Values("urgent=true"));
  EXPECT_EQ(claim.Serve(), "pay OK");
}

TEST(Backoff, OfUpkeepIsWaitedForToo) {
  ScriptedRuns soldier(R"(
name: Soldier
state: {health: 30}
goals: [{name: alive, condition: health > 0}]
actions:
  - {name: heal, precondition: health <= 50, postcondition: health = 100, fulfills: [alive], max_attempts: 3, backoff: 5s}
)");
  soldier.Script("heal", {"fail"});
  EXPECT_EQ(soldier.Serve(), "heal! WAITING");
  EXPECT_FALSE(soldier.ending().all_goals_hold || soldier.ending().waits.empty());
  EXPECT_EQ(soldier.Think(), "heal OK");
}

TEST(GivingUp, AnIdempotentBodyThatHangsIsAMiss) {
  ScriptedRuns flaky(absl::StrReplaceAll(kFlaky, {{"max_attempts: 3", "idempotent: true"}}));
  flaky.Start({}, v1::RUN_MODE_THINK, /*served=*/true);
  flaky.Take(Event::TimedOut{TimerId{1}});
  EXPECT_EQ(flaky.Serve(), "post OK");
}

TEST(Backoff, DoublesAcrossRunsUpToAHundredTimes) {
  ScriptedRuns flaky(kFlaky);
  for (const int factor : {1, 2, 4, 8, 16, 32, 64, 100, 100}) {
    flaky.Script("send", {"fail"});
    EXPECT_EQ(flaky.Think(), "send! ACTION_FAILED");
    EXPECT_EQ(flaky.Handle(), "send~ PRECONDITION_STALE");
    ASSERT_EQ(flaky.Think("max_wait {}"), "WAITING");
    const absl::Duration pause = LeftOf(flaky.result().waits(0), flaky);
    EXPECT_THAT(pause, AllOf(Ge(absl::Seconds(8) * factor), Le(absl::Seconds(10) * factor)));
    flaky.Pass(pause);
  }
  EXPECT_EQ(flaky.Think(), "send OK");
  EXPECT_TRUE(flaky.memory().empty());
}

TEST(Backoff, IsWaitedOutInsideARun) {
  ScriptedRuns flaky(kFlaky);
  flaky.Script("send", {"fail", ""});
  const absl::Time start = flaky.now();
  EXPECT_EQ(flaky.Think("max_replans: 2"), "send! send send OK");
  EXPECT_THAT(flaky.now() - start, AllOf(Ge(absl::Seconds(24)), Le(absl::Seconds(30))));
}

TEST(Cooldown, ItsSecondsCountAsCost) {
  const std::string hero = R"(
name: Hero
state: {damage: 0}
goals: [{name: won, condition: damage >= 4}]
actions:
  - {name: blast, postcondition: damage += 2, cooldown: 30s}
  - {name: jab, postcondition: damage += 1, cost: COST}
)";
  ScriptedRuns quick(absl::StrReplaceAll(hero, {{"COST", "2"}}));
  EXPECT_EQ(quick.Think(), "blast jab jab OK");
  EXPECT_EQ(quick.result().replans(), 0);
  ScriptedRuns patient(absl::StrReplaceAll(hero, {{"COST", "20"}}));
  const absl::Time start = patient.now();
  EXPECT_EQ(patient.Think(), "blast blast OK");
  EXPECT_EQ(patient.now() - start, absl::Seconds(30));
}

TEST(GivingUp, WorkersShareOneCountAndCallersStartFromZero) {
  ScriptedRuns flaky(kFlaky);
  flaky.Script("send", {"fail", "fail", "fail", "fail"});
  flaky.Script("post", {"fail"});
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(flaky.Serve(), "send! WAITING");
    EXPECT_TRUE(flaky.ending().nothing_to_do);
    flaky.Pass(LeftOf(flaky.ending().waits.front(), flaky));
  }
  EXPECT_EQ(flaky.Serve(), "send! post! ACTION_FAILED");
  EXPECT_TRUE(flaky.ending().nothing_to_do && flaky.ending().waits.empty());
  flaky.Pass(absl::Hours(1));
  EXPECT_EQ(flaky.Serve(), "NO_PLAN");
  EXPECT_EQ(flaky.Think(), "send! ACTION_FAILED");
  flaky.Retry();
  EXPECT_EQ(flaky.Serve(), "send OK");
  EXPECT_TRUE(flaky.ending().all_goals_hold && flaky.ending().nothing_to_do);
}

TEST(GivingUp, ABodyCanDoSoAtOnceAndBeingDoneTakesItBack) {
  ScriptedRuns flaky(kFlaky);
  flaky.Script("send", {"fail give_up", "fail give_up"});
  EXPECT_EQ(flaky.Serve(), "send! post OK");
  flaky.Update(Values("sent=false"));
  flaky.Pass(absl::Minutes(1));
  EXPECT_EQ(flaky.Think("max_replans: 5"), "send! post OK");
}

TEST(GivingUp, AWorkersFailureThatComesLateCounts) {
  ScriptedRuns flaky(kFlaky);
  flaky.Script("send", {"unknown"});
  flaky.Serve();
  v1::ResolveStepRequest request;
  request.set_resolution(v1::RESOLUTION_FAILED);
  request.set_give_up(true);
  flaky.Resolve(request);
  EXPECT_EQ(flaky.Serve(), "post OK");
}

TEST(Observing, ThePlanGoesOnIfItStillWorksAndNothingAssumedIsDriftOrStored) {
  ScriptedRuns claim(kClaim);
  claim.Script("lookUp", {"amount=37 order=7"});
  EXPECT_EQ(claim.Think(), "lookUp pay OK");
  EXPECT_EQ(claim.plans(), 1);
  EXPECT_TRUE(claim.rows().front().drift().empty());
  EXPECT_EQ(claim.Get("amount"), Value::Int(37));
}

TEST(Observing, ANewPlanForANewAnswerIsFree) {
  ScriptedRuns claim(kClaim);
  claim.Script("lookUp", {"amount=500 order=7"});
  EXPECT_EQ(claim.Think(), "lookUp ask… WAITING");
  EXPECT_EQ(claim.result().replans(), 0);
  EXPECT_FALSE(claim.Get("decision").known());
  EXPECT_FALSE(claim.result().waits(0).needs_measuring());
  EXPECT_EQ(claim.Think(), "WAITING");

  claim.BeginThink("max_wait { seconds: 999999 }");
  claim.Update(Values("decision=rejected"));
  EXPECT_EQ(claim.Finish(), "GOAL_UNSATISFIED_AFTER_EXECUTION");
}

TEST(Observing, ToLeaveAVariableUnknownIsAMissUnlessTheNextMeasurementHasIt) {
  ScriptedRuns claim(kClaim);
  claim.Script("lookUp", {"order=7", ""});
  EXPECT_EQ(claim.Think(), "lookUp GOAL_UNSATISFIED_AFTER_EXECUTION");
  EXPECT_THAT(claim.result().message(), HasSubstr("`amount` has stayed unknown"));
  claim.ScriptMeasurements({"amount=5"});
  EXPECT_EQ(claim.Think(), "lookUp pay OK");
  EXPECT_EQ(claim.KeysOf("lookUp"), "aa");
}

TEST(Observing, AskingAgainAfterForgettingCountsAsAReplan) {
  const std::string essay = R"(
name: Essay
state: {drafts: 0, mark: {values: [good, bad]}, printed: false}
goals: [{name: printed, condition: printed}]
actions:
  - {name: draft, postcondition: drafts += 1, forgets: [mark]}
  - {name: review, precondition: drafts > 0, observes: [mark]}
  - {name: print, precondition: mark == "good", postcondition: printed = true}
)";
  ScriptedRuns hasty(essay);
  hasty.Script("review", {"mark=bad", "mark=bad"});
  EXPECT_EQ(hasty.Think(), "draft review draft review GOAL_UNSATISFIED_AFTER_EXECUTION");
  ScriptedRuns patient(essay);
  patient.Script("review", {"mark=bad", "mark=bad", "mark=good"});
  patient.Script("draft", {"drafts=1", "drafts=2 mark=bad"});
  EXPECT_EQ(patient.Think("max_replans: 1"), "draft review draft review draft review print OK");
}

TEST(Observing, AnAnswerThatComesByAnotherWayIsNotAskedFor) {
  ScriptedRuns claim(kClaim);
  claim.Update(Values("amount=500 order=7"));
  claim.Start({});
  claim.Update(Values("decision=approved"));
  EXPECT_EQ(claim.Finish(), "pay OK");
}

TEST(Outlook, AnExternalVariableIsWaitedForUntilTheCallForItIsGivenUp) {
  ScriptedRuns claim(kClaim);
  claim.Script("lookUp", {"amount=500 order=7"});
  EXPECT_EQ(claim.Serve(), "lookUp ask… WAITING");
  EXPECT_TRUE(claim.ending().nothing_to_do);
  claim.Pass(absl::Hours(72));
  EXPECT_EQ(claim.Serve(), "NO_PLAN");
  EXPECT_TRUE(claim.ending().waits.empty());
  EXPECT_THAT(claim.ending().message,
              HasSubstr("gave up on `ask` (`decision` did not show within 72h)"));

  claim.Retry();
  claim.Update(Values("decision=rejected"));
  EXPECT_EQ(claim.Serve(), "WAITING");
  ASSERT_EQ(claim.ending().waits.size(), 1);
  EXPECT_THAT(claim.ending().waits[0].variables(), ElementsAre("decision"));
}

}  // namespace
}  // namespace surefoot::testing
