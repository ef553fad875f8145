// Reports that break an invariant or open a critical goal.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "tests/runs/scripted_run.h"

namespace surefoot::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kKiln[] = R"(
name: Kiln
state: {heat: 0, pots: 0, swept: false}
invariants: [heat <= 10]
goals: [{name: fired, condition: pots >= 3}, {name: swept, condition: swept, priority: LOW}]
actions:
  - {name: fire, postcondition: "heat = 5, pots += 1"}
  - {name: sweep, postcondition: swept = true}
)";

constexpr char kDepot[] = R"(
name: Depot
state: {open: true, counted: false, swept: false, safe: true}
goals:
  - {name: safe, condition: safe, priority: CRITICAL}
  - {name: open, condition: open, priority: HIGH}
  - {name: done, condition: counted and swept}
actions:
  - {name: shut, precondition: open, postcondition: open = false}
  - {name: tally, precondition: not open, postcondition: counted = true}
  - {name: sweep, precondition: not open, postcondition: swept = true}
  - {name: reopen, precondition: not open, postcondition: open = true}
)";

TEST(BrokenInvariant, SuspendsTheActionUntilItHoldsAgain) {
  ScriptedRuns kiln(kKiln);
  kiln.Script("fire", {"heat=20 pots=1"});
  EXPECT_EQ(kiln.Think(), "fire INVARIANT_BROKEN");
  EXPECT_EQ(kiln.result().message(),
            "after `fire`, the invariant `heat <= 10` was broken (heat went from 0 to 20); `fire` "
            "is suspended");
  EXPECT_THAT(kiln.result().suspended(), ElementsAre("fire"));
  EXPECT_EQ(kiln.Handle("steps { steps { action: 'fire' } }"), "fire~ PRECONDITION_STALE");
  EXPECT_EQ(kiln.Think(), "sweep OK");
  kiln.Update(Values("heat=?"));
  EXPECT_EQ(kiln.Think(), "NO_PLAN");
  kiln.Update(Values("heat=10"));
  EXPECT_EQ(kiln.Think(), "fire fire OK");
}

TEST(BrokenInvariant, AnOperatorCanLiftTheSuspension) {
  ScriptedRuns kiln(kKiln);
  kiln.Script("fire", {"heat=20 pots=1"});
  EXPECT_EQ(kiln.Handle(), "fire fire~ fire~ sweep~ INVARIANT_BROKEN");
  kiln.Retry();
  EXPECT_EQ(kiln.Think(), "fire fire sweep OK");
}

TEST(BrokenInvariant, TheSuspensionOutlivesARewording) {
  ScriptedRuns kiln(kKiln);
  kiln.Script("fire", {"heat=20 pots=1"});
  kiln.Think();
  kiln.ChangeRole(absl::StrReplaceAll(kKiln, {{"heat <= 10", "heat < 15"}}));
  EXPECT_EQ(kiln.Think(), "sweep OK");
  kiln.ChangeRole(absl::StrReplaceAll(kKiln, {{"heat <= 10", "heat < 25"}}));
  EXPECT_EQ(kiln.Think(), "fire fire OK");
}

TEST(BrokenInvariant, ByAStepThatDoesNotAssignItSuspendsNothing) {
  ScriptedRuns kiln(kKiln);
  kiln.Update(Values("pots=3"));
  kiln.Script("sweep", {"swept=true heat=11"});
  EXPECT_EQ(kiln.Think("max_replans: 3"), "sweep INVARIANT_BROKEN");
  EXPECT_TRUE(kiln.memory().empty());
}

TEST(BrokenInvariant, ABoundThatIsFalseMustNotBeMovedFurtherByTheStep) {
  ScriptedRuns kiln(kKiln);
  kiln.Update(Values("heat=12 pots=2"));
  kiln.Script("fire", {"heat=11 pots=3"});
  kiln.Script("sweep", {"heat=30 swept=true"});
  EXPECT_EQ(kiln.Think(), "fire sweep OK");
  kiln.Update(Values("pots=1"));
  kiln.Script("fire", {"heat=31 pots=2"});
  EXPECT_EQ(kiln.Think(), "fire INVARIANT_BROKEN");
}

TEST(BrokenInvariant, NeitherStartNorAnUnknownBreaksOne) {
  ScriptedRuns kiln(kKiln);
  kiln.Script("fire", {"heat=? pots=1"});
  EXPECT_EQ(kiln.Think(), "fire fire fire sweep OK");
  EXPECT_EQ(kiln.Think("state { key: 'heat' value { int_value: 50 } }"), "OK");
}

TEST(BrokenInvariant, AResultThatComesLateSuspendsToo) {
  ScriptedRuns kiln(kKiln);
  kiln.Script("fire", {"unknown"});
  kiln.Think();
  v1::ResolveStepRequest request;
  request.set_resolution(v1::RESOLUTION_EXECUTED);
  *request.mutable_state() = Values("heat=20 pots=1");
  kiln.Resolve(request);
  EXPECT_EQ(kiln.Think(), "sweep OK");
}

TEST(OpenedGoal, WhatWasTakenDownComesBackBeforeTheRunFails) {
  ScriptedRuns depot(kDepot);
  depot.Script("tally", {"counted=true safe=false"});
  EXPECT_EQ(depot.Think(), "shut tally reopen GOAL_BROKEN");
  EXPECT_THAT(depot.result().message(), HasSubstr("the critical goal `safe` no longer holds"));
  EXPECT_TRUE(depot.memory().empty());
}

TEST(OpenedGoal, IsNoSuccessEvenIfALaterPlanReachesAllThatItCan) {
  ScriptedRuns depot(kDepot);
  depot.Script("tally", {"counted=true safe=false"});
  EXPECT_EQ(depot.Think("max_replans: 5"), "shut tally sweep reopen GOAL_BROKEN");
}

TEST(OpenedGoal, AnOutsideUpdateOpensOneToo) {
  ScriptedRuns depot(kDepot);
  depot.Start({});
  depot.Update(Values("safe=false"));
  EXPECT_EQ(depot.Finish(), "GOAL_BROKEN");
}

TEST(OpenedGoal, OnlyWhatThePlanPredictedIsExpected) {
  ScriptedRuns rover(R"(
name: Rover
state: {fuel: 10, legs: 0}
goals: [{name: fuelled, condition: fuel > 0, priority: CRITICAL}, {name: there, condition: legs >= 3}]
actions: [{name: drive, postcondition: "fuel -= 3, legs += 1"}]
)");
  // The second step does as its postcondition says, but from less fuel than the plan reckoned with.
  rover.Script("drive", {"fuel=3 legs=1"});
  EXPECT_EQ(rover.Think(), "drive drive GOAL_BROKEN");
}

TEST(Undone, IsRememberedAcrossRunsUntilItIsRestored) {
  ScriptedRuns depot(kDepot);
  depot.Script("tally", {"fail new_key"});
  EXPECT_EQ(depot.Think(), "shut tally! ACTION_FAILED");
  ASSERT_EQ(depot.memory().entries().size(), 1);
  EXPECT_EQ(depot.memory().entries()[0].record->undone().goal(), "open");
  depot.Update(Values("open=true"));
  EXPECT_TRUE(depot.memory().empty());
}

}  // namespace
}  // namespace surefoot::testing
