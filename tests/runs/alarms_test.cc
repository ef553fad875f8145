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

constexpr char kFleet[] = R"yaml(
name: Fleet
types: {host: [a, b, c, d]}
state: {"ok[host]": true, "new[host]": false, told: false}
invariants: ["all(ok[h] for h in host)"]
goals: [{name: new, condition: "all(new[h] for h in host)"}, {name: told, condition: told, priority: LOW}]
actions:
  - {name: up, parameters: {h: host}, precondition: "not new[h]", postcondition: "new[h] = true, ok[h] = true"}
  - {name: tell, postcondition: told = true}
)yaml";

TEST(BrokenInvariant, IsNoSuccessEvenIfALaterPlanReachesEveryGoal) {
  ScriptedRuns fleet(kFleet);
  fleet.Script("up(d)", {"new[d]=true ok[d]=false"});
  EXPECT_EQ(fleet.Think("max_replans: 3"), "up(a) up(b) up(c) up(d) tell INVARIANT_BROKEN");
}

TEST(BrokenInvariant, AValueThatWasUnknownMeanwhileIsSetAgainstTheLastKnown) {
  ScriptedRuns fleet(kFleet);
  fleet.Script("up(a)", {"new[a]=true ok[a]=?"});
  fleet.ScriptMeasurements({"", "ok[a]=false"});
  EXPECT_EQ(fleet.Think(), "up(a) INVARIANT_BROKEN");
  EXPECT_THAT(fleet.result().suspended(), ElementsAre("up"));
}

TEST(BrokenInvariant, AFaultThatShowsAStepLateIsStillTheActions) {
  ScriptedRuns fleet(kFleet);
  fleet.ScriptMeasurements({"", "", "ok[a]=false"});
  EXPECT_EQ(fleet.Think("max_replans: 9"), "up(a) up(b) tell GOAL_UNSATISFIED_AFTER_EXECUTION");
  EXPECT_THAT(fleet.result().suspended(), ElementsAre("up"));
}

TEST(BrokenInvariant, TwiceAfterOneActionSuspendsItWhateverItsPostcondition) {
  ScriptedRuns fleet(absl::StrReplaceAll(kFleet, {{", ok[h] = true", ""}}));
  fleet.Script("up(a)", {"new[a]=true ok[a]=false"});
  fleet.Script("up(b)", {"new[b]=true ok[b]=false"});
  EXPECT_EQ(fleet.Think("max_replans: 9"), "up(a) up(b) tell GOAL_UNSATISFIED_AFTER_EXECUTION");
}

TEST(BrokenInvariant, AStepAndItsRollbackDoNotTakeTurnsForEver) {
  ScriptedRuns site(R"(
name: Site
state: {ok: true, new: false}
invariants: [ok]
goals: [{name: ok, condition: ok, priority: HIGH}, {name: new, condition: new}]
actions:
  - {name: upgrade, precondition: not new, postcondition: "new = true, ok = true"}
  - {name: rollBack, precondition: new, postcondition: "new = false, ok = true"}
)");
  site.Script("upgrade", std::vector<std::string>(9, "new=true ok=false"));
  EXPECT_EQ(site.Serve(), "upgrade rollBack upgrade rollBack GOAL_UNSATISFIED_AFTER_EXECUTION");
  EXPECT_EQ(site.Serve(), "NO_PLAN");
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

TEST(OpenedGoal, AStepThatOnlyPreparesForRestoringIsTakenToo) {
  ScriptedRuns depot(absl::StrReplaceAll(
      kDepot, {{"safe: true}", "safe: true, lit: false}"},
               {"  - {name: reopen, precondition: not open,",
                "  - {name: light, precondition: counted, postcondition: lit = true}\n"
                "  - {name: reopen, precondition: lit,"}}));
  depot.Script("tally", {"counted=true safe=false"});
  EXPECT_EQ(depot.Think(), "shut tally light reopen GOAL_BROKEN");
}

TEST(MissedCriticalGoal, IsPlannedForAgainBeforeAnyErrandIfThereIsAReplanToSpend) {
  const std::string role = R"(
name: Woods
state: {wolf: true, wood: 0}
goals: [{name: safe, condition: not wolf, priority: CRITICAL}, {name: work, condition: wood >= 1}]
actions:
  - {name: hide, postcondition: wolf = false, max_attempts: 2}
  - {name: gather, postcondition: wood += 1}
)";
  ScriptedRuns woods(role);
  woods.Script("hide", {""});
  EXPECT_EQ(woods.Think("max_replans: 1"), "hide hide gather OK");
  ScriptedRuns hasty(role);
  hasty.Script("hide", {""});
  EXPECT_EQ(hasty.Think(), "hide gather GOAL_UNSATISFIED_AFTER_EXECUTION");
}

TEST(Undone, ComesBackInTheSameRunEvenIfItsGoalCannotBeReached) {
  ScriptedRuns estate(R"yaml(
name: Estate
types: {service: [a, b]}
state: {"up[service]": true, migrated: false}
goals:
  - {name: up, condition: "all(up[s] for s in service)", priority: HIGH}
  - {name: migrated, condition: migrated}
actions:
  - {name: stop, parameters: {s: service}, precondition: "up[s]", postcondition: "up[s] = false"}
  - {name: migrate, precondition: "all(not up[s] for s in service)", postcondition: migrated = true}
  - {name: start, parameters: {s: service}, precondition: "s != a", postcondition: "up[s] = true"}
)yaml");
  estate.Update(Values("up[a]=false"));
  EXPECT_EQ(estate.Think(), "stop(b) migrate start(b) OK");
}

TEST(Undone, AlsoByABodyThatFailedAfterItHadTakenEffect) {
  ScriptedRuns depot(kDepot);
  depot.Script("shut", {"fail open=false safe=false"});
  EXPECT_EQ(depot.Think(), "shut! reopen GOAL_BROKEN");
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
