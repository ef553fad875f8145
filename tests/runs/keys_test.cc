// Idempotency keys, unconfirmed effects, and what the memory keeps of them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "planner/runs/remembering.h"
#include "tests/runs/scripted_run.h"

namespace surefoot::testing {
namespace {

using ::testing::HasSubstr;

constexpr char kTill[] = R"(
name: Till
state: {paid: false}
goals: [{name: paid, condition: paid}]
actions: [{name: pay, postcondition: paid = true, max_attempts: 9}]
)";

constexpr char kPurse[] = R"(
name: Purse
state: {balance: 25, stamps: 0}
invariants: [balance >= 0]
goals: [{name: stocked, condition: stamps >= 2}]
actions:
  - {name: buy, postcondition: stamps += 1, max_attempts: 9}
  - {name: spend, postcondition: balance -= 10}
)";

std::string StepsOf(const std::vector<std::string>& actions) {
  std::string text = "steps {";
  for (const std::string& action : actions)
    absl::StrAppend(&text, " steps { action: '", action, "' }");
  return text + " }";
}

v1::ResolveStepRequest Resolving(v1::Resolution resolution) {
  v1::ResolveStepRequest request;
  request.set_resolution(resolution);
  request.set_keep_unreported(true);
  return request;
}

TEST(Keys, LastThroughFailuresMissesDoubtsReplansAndRuns) {
  ScriptedRuns till(kTill);
  till.Script("pay", {"fail", "fail", "", "unknown", "unknown"});
  EXPECT_EQ(till.Handle(), "pay! ACTION_FAILED");
  EXPECT_EQ(till.Think("max_replans: 2"), "pay! pay pay? STEP_IN_DOUBT");
  till.Resolve(Resolving(v1::RESOLUTION_NOT_RUN));
  till.Pass(absl::Hours(1'000));
  EXPECT_EQ(till.Think(), "pay? STEP_IN_DOUBT");
  till.Resolve(Resolving(v1::RESOLUTION_EXECUTED));
  EXPECT_EQ(till.Think(), "pay OK");
  EXPECT_TRUE(till.memory().empty());

  till.Update(Values("paid=false"));
  EXPECT_EQ(till.Think(), "pay OK");
  EXPECT_EQ(till.KeysOf("pay"), "aaaaaab");
}

TEST(Keys, ABodyThatKnowsNothingHappenedGetsANewOne) {
  ScriptedRuns till(kTill);
  till.Script("pay", {"fail new_key", "fail", "unknown"});
  EXPECT_EQ(till.Think("max_replans: 5"), "pay! pay! pay? STEP_IN_DOUBT");
  v1::ResolveStepRequest declined = Resolving(v1::RESOLUTION_FAILED);
  declined.set_new_key(true);
  till.Resolve(declined);
  EXPECT_EQ(till.Think(), "pay OK");
  EXPECT_EQ(till.KeysOf("pay"), "abbc");
}

TEST(Keys, ACallThatAPlanMakesTwiceHasTwoAndKeepsBoth) {
  ScriptedRuns purse(kPurse);
  purse.Script("buy", {"fail", "fail", "", ""});
  EXPECT_EQ(purse.Handle(), "buy! buy! ACTION_FAILED");
  EXPECT_EQ(purse.Handle(), "buy buy OK");
  purse.Update(Values("stamps=1"));
  EXPECT_EQ(purse.Think(), "buy OK");
  EXPECT_EQ(purse.KeysOf("buy"), "ababb");
  EXPECT_TRUE(purse.memory().empty());
}

TEST(Keys, GoWhenTheEffectShowsHoweverLate) {
  ScriptedRuns till(kTill);
  till.Script("pay", {""});
  EXPECT_EQ(till.Think(), "pay GOAL_UNSATISFIED_AFTER_EXECUTION");
  till.Pass(absl::Hours(1));
  EXPECT_EQ(till.Think("steps {}"), "OK");
  till.Update(Values("paid=true"));
  EXPECT_TRUE(till.memory().empty());
}

TEST(Keys, AStepIsNotRepeatedWhoseEffectShowsAfterItWasPlannedAgain) {
  const std::string role = absl::StrReplaceAll(
      kPurse, {{"name: buy,", "name: buy, precondition: balance > 0,"}, {">= 2", ">= 1"}});
  ScriptedRuns purse(role);
  purse.Script("buy", {""});
  purse.ScriptMeasurements({"", "", "stamps=1"});
  EXPECT_EQ(purse.Think("max_replans: 1"), "buy OK");
}

TEST(Keys, OneWhoseFailedBodyTookEffectDoesNotBlockTheCallForGood) {
  ScriptedRuns purse(kPurse);
  // The provider drops the key that it has seen, so the second body changes nothing.
  purse.Script("buy", {"fail", ""});
  EXPECT_EQ(purse.Think(), "buy! ACTION_FAILED");
  purse.Update(Values("stamps=1"));
  EXPECT_EQ(purse.Think("max_replans: 1"), "buy buy OK");
  EXPECT_EQ(purse.KeysOf("buy"), "aab");
  EXPECT_TRUE(purse.memory().empty());
}

TEST(Doubts, AnAcceptedPredictionGivesWayToALaterReport) {
  ScriptedRuns purse(
      absl::StrReplaceAll(kPurse, {{"balance -= 10", "balance -= 10; stamps += 1"}}));
  purse.Script("spend", {"unknown"});
  purse.Handle(StepsOf({"spend"}));
  purse.Update(Values("balance=115"));
  v1::ResolveStepRequest request;
  request.set_resolution(v1::RESOLUTION_EXECUTED);
  request.set_accept_prediction(true);
  purse.Resolve(request);
  EXPECT_EQ(purse.Get("balance"), Value::Int(115));
  EXPECT_EQ(purse.Get("stamps"), Value::Int(1));
}

TEST(Keys, OneWhoseAmountIsHiddenByOtherChangesGoesAtItsDeadline) {
  ScriptedRuns purse(kPurse);
  purse.Script("spend", {"balance=115", "", "", ""});
  for (int run = 0; run < 4; ++run) {
    purse.Handle(StepsOf({"spend"}));
    purse.Pass(absl::Minutes(4));
  }
  EXPECT_EQ(purse.KeysOf("spend"), "aaab");
}

TEST(Keys, OutliveAVersionOfTheRole) {
  ScriptedRuns till(kTill);
  till.Script("pay", {"fail"});
  till.Think();
  till.ChangeRole(absl::StrReplaceAll(
      kTill, {{"state: {", "state: {first: 1, "}, {"actions: [", "actions: [{name: other}, "}}));
  EXPECT_EQ(till.Think(), "pay OK");
  EXPECT_EQ(till.KeysOf("pay"), "aa");
}

TEST(Unconfirmed, AmountsAddUpAcrossRunsAndAReportConfirmsAsMuchAsItMoved) {
  ScriptedRuns purse(kPurse);
  purse.Script("spend", {"", "", ""});
  EXPECT_EQ(purse.Handle(StepsOf({"spend"})), "spend OK");
  EXPECT_EQ(purse.Handle(StepsOf({"spend", "spend"})), "spend spend~ PRECONDITION_STALE");
  EXPECT_THAT(purse.rows().back().message(), HasSubstr("no report has shown yet"));
  purse.Update(Values("balance=21"));
  EXPECT_EQ(purse.Handle(StepsOf({"spend"})), "spend~ PRECONDITION_STALE");
  // A top-up confirms nothing, but makes room.
  purse.Update(Values("balance=26"));
  EXPECT_EQ(purse.Handle(StepsOf({"spend", "spend"})), "spend spend~ PRECONDITION_STALE");
}

TEST(Unconfirmed, EndWithTheActionsTimeout) {
  ScriptedRuns purse(kPurse);
  purse.Script("spend", {"", "", ""});
  EXPECT_EQ(purse.Handle(StepsOf({"spend", "spend", "spend"})),
            "spend spend spend~ PRECONDITION_STALE");
  purse.Pass(absl::Minutes(9));
  EXPECT_EQ(purse.Think(StepsOf({"spend"})), "spend~ PRECONDITION_STALE");
  purse.Pass(absl::Minutes(1));
  EXPECT_EQ(purse.Think(StepsOf({"spend"})), "spend OK");
}

TEST(Unconfirmed, ARunThatMayReplanWaitsForThem) {
  ScriptedRuns purse(kPurse);
  purse.Script("spend", {"", ""});
  EXPECT_EQ(purse.Think("max_replans: 1 " + StepsOf({"spend", "spend", "spend"})),
            "spend spend WAITING");
  ASSERT_EQ(purse.result().waits_size(), 2);
  EXPECT_EQ(purse.result().waits(0).variables(0), "balance");
}

TEST(Unconfirmed, ABodyThatMovesLessThanPredictedLeavesNone) {
  ScriptedRuns purse(kPurse);
  purse.Script("spend", {"balance=18"});
  EXPECT_EQ(purse.Handle(StepsOf({"spend"})), "spend OK");
  EXPECT_TRUE(purse.memory().empty());
}

TEST(Unconfirmed, AMovementThatIsSmallOrGoesTheWrongWayLeavesTheRest) {
  for (const std::string noise : {"balance=26", "balance=24"}) {
    ScriptedRuns purse(kPurse);
    purse.Script("spend", {noise, ""});
    EXPECT_EQ(purse.Handle(StepsOf({"spend", "spend", "spend"})),
              "spend spend spend~ PRECONDITION_STALE");
    purse.Update(Values("balance=90"));
    purse.Handle(StepsOf({"spend"}));
    EXPECT_EQ(purse.KeysOf("spend"), "aba");
  }
}

TEST(Unconfirmed, AddUpHoweverTheSumIsWritten) {
  ScriptedRuns purse(
      absl::StrReplaceAll(kPurse, {{"balance -= 10", "balance = 0 - 9 + balance - 1"}}));
  purse.Script("spend", {"", ""});
  EXPECT_EQ(purse.Handle(StepsOf({"spend", "spend", "spend"})),
            "spend spend spend~ PRECONDITION_STALE");
}

TEST(Unconfirmed, ABodysOwnReportConfirmsItAndNotAnEarlierStepThatDidNothing) {
  ScriptedRuns purse(kPurse);
  purse.Script("buy", {"", "stamps=1"});
  EXPECT_EQ(purse.Think("max_replans: 1"), "buy buy buy OK");
  EXPECT_EQ(purse.KeysOf("buy"), "aba");
}

TEST(Unconfirmed, AreConfirmedByAReportThatIsWithinRounding) {
  ScriptedRuns purse(absl::StrReplaceAll(kPurse, {{"25", "0.3"}, {"10", "0.1"}}));
  purse.Script("spend", {"", ""});
  purse.Handle(StepsOf({"spend", "spend"}));
  purse.Update(Values("balance=0.10000000000000003"));
  EXPECT_TRUE(purse.memory().empty());
  EXPECT_EQ(purse.Get("balance"), Value::Double(0.1));
}

TEST(Unconfirmed, GoWithTheirVariable) {
  ScriptedRuns till(kTill);
  till.Script("pay", {""});
  till.Think();
  till.ChangeRole(absl::StrReplaceAll(kTill, {{"paid", "settled"}}));
  EXPECT_EQ(till.Think("steps {}"), "OK");
  EXPECT_TRUE(till.memory().empty());
}

TEST(Memory, IsBoundedAndForgetsNoKeyThatIsLessThanADayOld) {
  const absl::Time start = absl::FromUnixSeconds(1'000'000);
  std::vector<Memory::Entry> entries;
  for (int64_t number = 0; number < int64_t{kMaxMemoryEntries}; ++number) {
    auto record = std::make_shared<v1::MemoryEntry>();
    record->mutable_attempt()->mutable_end_time()->set_seconds(1'000'000 + (number < 10 ? 0 : 60));
    entries.push_back({Memory::Number{number}, std::move(record)});
  }
  Memory memory(std::move(entries));
  EXPECT_TRUE(absl::IsResourceExhausted(MakeRoom(start + absl::Hours(23), memory)));
  EXPECT_TRUE(MakeRoom(start + absl::Hours(24) + absl::Seconds(1), memory).ok());
  EXPECT_EQ(memory.entries().size(), kMaxMemoryEntries - 10);
}

TEST(Memory, SaysWhatHasChanged) {
  Memory before;
  for (int i = 0; i < 3; ++i) before.Add({});
  Memory after = before;
  EXPECT_TRUE(after.ChangesSince(before).empty());
  after.Erase(Memory::Number{1});
  after.Replace(Memory::Number{3}, {});
  after.Add({});
  std::string changes;
  for (const auto& [number, record] : after.ChangesSince(before)) {
    absl::StrAppend(&changes, record ? "+" : "-", static_cast<int64_t>(number));
  }
  EXPECT_EQ(changes, "-1+3+4");
  EXPECT_EQ(Memory().ChangesSince(after).size(), 3);
}

TEST(IdleRuns, WriteNothing) {
  ScriptedRuns till(absl::StrReplaceAll(kTill, {{"name: pay,", "name: pay, precondition: paid,"}}));
  EXPECT_EQ(till.Think("attempt_id: 'made-up'"), "NO_PLAN");
  EXPECT_EQ(till.Think(StepsOf({"pay"})), "pay~ PRECONDITION_STALE");
  EXPECT_EQ(till.Handle(StepsOf({"pay", "pay"})), "pay~ pay~ PRECONDITION_STALE");
  EXPECT_TRUE(till.ending().idle);
  EXPECT_EQ(till.writes(), 0);
  till.Think("request_id: 'given'");
  EXPECT_FALSE(till.ending().idle);
}

}  // namespace
}  // namespace surefoot::testing
