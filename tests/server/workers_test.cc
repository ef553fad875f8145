// Statuses, and handing instances to workers.

#include <gtest/gtest.h>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "planner/base/times.h"
#include "prometheus/text_serializer.h"
#include "tests/server/roles.h"
#include "tests/server/work_agent.h"

namespace surefoot::server {
namespace {

std::string ServeShop(int concurrency = 1, const std::string& more = "") {
  return absl::StrCat("serve { concurrency: ", concurrency,
                      " roles { name: 'Shop' actions: ['charge', 'visit'] ", more, " } }");
}

bool Hang(const v1::RunAction& /*call*/, v1::ActionResult& /*result*/) { return false; }

// The parameter is whether the store is shared.
class Workers : public ::testing::TestWithParam<bool> {
 protected:
  Workers() { rig_.Prepare(kShop); }

  void Create(const std::string& name, const std::string& state = "") {
    ASSERT_EQ(rig_.Try("CreateInstance", "role: 'Shop' name: '" + name + "'" + state), "OK");
  }

  void Update(const std::string& state) {
    ASSERT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + state), "OK");
  }

  // Through all the pages.
  std::string List(const std::string& filter) {
    std::vector<std::string> names;
    std::string token;
    do {
      const auto page = rig_.Call<v1::ListInstancesResponse>(
          "ListInstances", absl::StrCat("page_size: 2 page_token: '", token, "' ", filter));
      for (const v1::Instance& instance : page.value().instances())
        names.push_back(instance.name());
      token = page->next_page_token();
    } while (!token.empty());
    return absl::StrJoin(names, " ");
  }

  int CountRuns(const std::string& filter) {
    return rig_.Call<v1::ListRunsResponse>("ListRuns", filter).value().runs_size();
  }

  TestStore store_{GetParam()};
  Rig rig_{store_, {.max_connection_age = absl::InfiniteDuration()}};
  WorkAgent worker_{rig_};
};

INSTANTIATE_TEST_SUITE_P(AloneAndShared, Workers, ::testing::Bool());

TEST_P(Workers, GetEachReadyInstanceOnceOldestFirst) {
  Create("z");
  Create("m");
  EXPECT_EQ(StatusOf(rig_), "READY");
  EXPECT_EQ(worker_.Say(1, ServeShop(2)), "1 serving 1; -1 assign a; -2 assign z");
  WorkAgent second(rig_);
  EXPECT_EQ(second.Say(1, ServeShop(2)), "1 serving 1; -1 assign m");
  EXPECT_EQ(worker_.Work(), "a.charge z.charge");
  EXPECT_EQ(second.Work(), "m.charge");
  rig_.Advance(absl::Seconds(60));
  EXPECT_EQ(worker_.Exchange() + second.Exchange(), "");
  EXPECT_EQ(StatusOf(rig_), "DONE");
}

TEST_P(Workers, DrainAQueueLongerThanTheWindow) {
  std::string expected = "a.charge";
  for (int i = 0; i < 300; ++i) {
    Create(absl::StrCat(i));
    absl::StrAppend(&expected, " ", i, ".charge");
  }
  worker_.Say(1, ServeShop());
  EXPECT_EQ(worker_.Work(), expected);
}

TEST_P(Workers, AreWokenOnlyByWhatMatters) {
  ASSERT_EQ(rig_.PutRole(absl::StrReplaceAll(kShop, {{"state:", "state:\n  note: ''"}})), "OK");
  worker_.Say(1, ServeShop());
  worker_.Work();
  Update(SetText("note", "hello"));
  EXPECT_EQ(worker_.Exchange(), "");
  Update(Set("paid", false));
  EXPECT_EQ(worker_.Work(), "a.charge");
}

TEST_P(Workers, GetNothingWithoutEveryBodyOfTheCurrentVersion) {
  worker_.Say(1, ServeShop());
  worker_.Work();
  ASSERT_EQ(rig_.PutRole(absl::StrCat(kShop, "  - {name: refund, postcondition: paid = false}")),
            "OK");
  EXPECT_EQ(worker_.Exchange(), "1 lacks refund");
  EXPECT_EQ(StatusOf(rig_), "READY");
  rig_.Advance(absl::Seconds(1));
  rig_.Advance(absl::Seconds(1));
  EXPECT_EQ(List("statuses: STATUS_CODE_READY"), "a");
  EXPECT_EQ(worker_.Exchange(), "");
  EXPECT_EQ(worker_.Say(2, ServeShop(1, "actions: 'refund'")), "2 serving 2; -2 assign a");
  worker_.Work();
  EXPECT_EQ(StatusOf(rig_), "DONE");
  EXPECT_EQ(worker_.Say(3, "serve { roles { name: 'Nothing' } }"), "3 end ROLE_NOT_FOUND");
}

TEST_P(Workers, ARunOfAnOldVersionLeavesItReady) {
  worker_.Say(1, ServeShop());
  worker_.Say(-1, "message { start {} }");
  ASSERT_EQ(worker_.Say(-1, "message { measurement {} }"), "-1 run charge");
  ASSERT_EQ(rig_.PutRole(absl::StrReplaceAll(
                kShop,
                {{"condition: paid}]", "condition: paid}, {name: seen, condition: visits > 0}]"}})),
            "OK");
  rig_.Advance(absl::Seconds(1));
  EXPECT_EQ(worker_.Work(), "a.charge a.visit");
}

TEST_P(Workers, StopGracefullyAndLeaveTheRestToOthers) {
  ASSERT_EQ(
      rig_.PutRole(absl::StrReplaceAll(kShop, {{"condition: paid}]", "condition: visits > 1}]"}})),
      "OK");
  worker_.Say(1, ServeShop());
  ASSERT_EQ(worker_.Say(-1, "message { start {} }"), "-1 run visit");
  EXPECT_EQ(worker_.Say(1, "leave {}"), "");
  EXPECT_EQ(worker_.Say(-1, "message {" + Succeeded(1, Set("visits", 1)) + "}"),
            "-1 end SHUTTING_DOWN; 1 end OK");
  worker_.Say(2, ServeShop());
  EXPECT_EQ(worker_.Work(), "a.visit");
}

TEST_P(Workers, AnAssignmentThatWasNotBegunGoesToAnotherAtOnce) {
  worker_.Say(1, ServeShop());
  WorkAgent second(rig_);
  second.Say(1, ServeShop());
  worker_.Say(1, "leave {}");
  EXPECT_EQ(second.Work(), "a.charge");
}

TEST_P(Workers, SetbacksPauseLongerAndThenLeaveItStuckUntilItIsRetried) {
  worker_.Say(1, ServeShop());
  for (int setback = 1; setback < 10; ++setback) {
    worker_.Say(-setback, "leave { reason: 'no such field' }");
    EXPECT_EQ(StatusOf(rig_), "WAITING");
    const absl::Duration pause = absl::Seconds(1 << (setback - 1));
    rig_.Advance(pause / 4);
    EXPECT_EQ(worker_.Exchange(), "");
    rig_.Advance(pause);
    EXPECT_EQ(worker_.Exchange(), absl::StrCat(-setback - 1, " assign a"));
  }
  worker_.Say(-10, "leave { reason: 'no such field' }");
  EXPECT_EQ(StatusOf(rig_), "STUCK");
  EXPECT_TRUE(absl::StrContains(rig_.Get().status().reason(), "no such field"));
  rig_.Advance(absl::Hours(1));
  EXPECT_EQ(worker_.Exchange(), "");
  EXPECT_EQ(rig_.Try("RetryInstance", "name: 'a'", Scope::kAgent), "PERMISSION_DENIED");
  EXPECT_EQ(rig_.Call<v1::RetryInstanceResponse>("RetryInstance", "filter {}")->names_size(), 1);
  EXPECT_EQ(worker_.Work(), "a.charge");
}

TEST_P(Workers, BodiesThatUndoEachOtherArePausedForLongerEachTime) {
  constexpr char kFlip[] = R"(
name: Shop
state: {x: false, y: false}
goals: [{name: x, condition: x}, {name: y, condition: y}]
actions: [{name: charge, postcondition: x = true}, {name: visit, postcondition: y = true}]
)";
  ASSERT_EQ(rig_.PutRole(kFlip, "discard_state: true"), "OK");
  worker_.body = [](const v1::RunAction& call, v1::ActionResult& result) {
    (*result.mutable_state())[call.action() == "charge" ? "y" : "x"].set_bool_value(false);
    return true;
  };
  worker_.Say(1, ServeShop());
  for (const int pause : {1, 2, 4}) {
    EXPECT_NE(worker_.Work(), "");
    const v1::InstanceStatus status = rig_.Get().status();
    EXPECT_EQ(absl::ToInt64Seconds(ReadTime(status.until()) - ReadTime(status.since())), pause);
    rig_.Advance(absl::Seconds(pause + 1));
  }
}

TEST_P(Workers, AreNotWokenByAVersionThatOnlySpellsOutAType) {
  worker_.Say(1, ServeShop());
  worker_.Work();
  ASSERT_EQ(
      rig_.PutRole(absl::StrReplaceAll(kShop, {{"visits: 0", "visits: {type: int, initial: 0}"}})),
      "OK");
  EXPECT_EQ(worker_.Exchange(), "");
  EXPECT_EQ(StatusOf(rig_), "DONE");
}

TEST_P(Workers, ATimerOutlivesItsServerAndAMissEndsTheWait) {
  constexpr char kSigning[] = R"(
name: Shop
state: {signed: {initial: false, external: true}}
goals: [{name: signed, condition: signed}]
actions:
  - {name: charge, postcondition: signed = true, within: 72h}
  - {name: visit, postcondition: signed = true, within: 2h, cost: 5}
)";
  ASSERT_EQ(rig_.PutRole(kSigning, "discard_state: true"), "OK");
  worker_.Say(1, ServeShop());
  EXPECT_EQ(worker_.Work(), "a.charge");
  worker_.Say(1, "leave {}");
  const v1::InstanceStatus status = rig_.Get().status();
  EXPECT_EQ(status.reason(), "waiting for `signed` after `charge`");
  EXPECT_NEAR(status.until().seconds() - status.since().seconds(), 72 * 3600, 5);

  Rig next(store_, {.max_connection_age = absl::InfiniteDuration()});
  WorkAgent worker(next);
  worker.Say(1, ServeShop());
  next.Advance(absl::Hours(71));
  EXPECT_EQ(worker.Work(), "");
  next.Advance(absl::Hours(1) + absl::Seconds(1));
  EXPECT_EQ(worker.Work(), "a.visit");
  next.Advance(absl::Hours(2) + absl::Seconds(1));
  EXPECT_EQ(worker.Work(), "");
  EXPECT_EQ(StatusOf(next), "STUCK");
  next.Try("RetryInstance", "name: 'a'");
  EXPECT_EQ(worker.Work(), "a.charge");
}

TEST_P(Workers, WaitingForAnExternalChangeIsNoFailure) {
  Update(Set("approved", false));
  worker_.Say(1, ServeShop());
  EXPECT_EQ(worker_.Say(-1, "message { start {" + Set("visits", 1) + "} }"),
            "-1 WAITING; -1 end OK");
  EXPECT_EQ(rig_.Get().status().reason(), "waiting for a change to `approved`");
  EXPECT_EQ(CountRuns("failures: FAILURE_WAITING"), 1);
  EXPECT_EQ(CountRuns("failed: true"), 0);
  Update(Set("approved", true));
  EXPECT_EQ(worker_.Work(), "a.charge");
}

TEST_P(Workers, ComeBackToMeasureAtGrowingIntervals) {
  ASSERT_EQ(
      rig_.PutRole(absl::StrReplaceAll(kShop, {{"paid = true}", "paid = true, within: 1h}"}})),
      "OK");
  worker_.body = [](const v1::RunAction&, v1::ActionResult& result) {
    result.clear_state();
    return true;
  };
  worker_.Say(1, ServeShop());
  EXPECT_EQ(worker_.Work(), "a.charge");
  int visits = 0;
  for (int second = 0; second < 100; ++second) {
    rig_.Advance(absl::Seconds(1));
    if (!worker_.Exchange().empty()) ++visits;
    EXPECT_EQ(worker_.Work(), "");
  }
  EXPECT_EQ(visits, 6);
  EXPECT_EQ(List("statuses: STATUS_CODE_WAITING older_than { seconds: 99 }"), "a");
}

TEST_P(Workers, AreCountedBesideTheInstances) {
  Create("b");
  Create("c");
  worker_.Say(1, ServeShop());
  worker_.Say(-1, "message { start {" + Set("visits", 1) + "} }");
  rig_.Advance(absl::Seconds(20));
  const std::string page = prometheus::TextSerializer().Serialize(rig_.registry().Collect());
  for (const char* line : {R"(surefoot_instances{role="Shop",status="ready"} 2)",
                           R"(surefoot_instances{role="Shop",status="running"} 1)",
                           R"(surefoot_oldest_ready_age_seconds{role="Shop"} 2)",
                           R"(surefoot_workers{role="Shop"} 1)"}) {
    EXPECT_TRUE(absl::StrContains(page, line)) << line;
  }
}

TEST_P(Workers, ACancelledRunLeavesItStuckThroughChanges) {
  worker_.Say(1, ServeShop());
  worker_.Say(-1, "message { start {" + Set("visits", 1) + "} }");
  EXPECT_EQ(StatusOf(rig_), "RUNNING");
  EXPECT_EQ(List("statuses: STATUS_CODE_RUNNING") + "|" + List("statuses: STATUS_CODE_READY"),
            "a|");
  rig_.Try("CancelRun", "run_id: '" + worker_.last_run_id() + "'");
  Update(Set("visits", 2));
  rig_.PutRole(absl::StrCat(kShop, "description: new"));
  rig_.Advance(absl::Seconds(2));
  EXPECT_EQ(worker_.Work(), "");
  EXPECT_EQ(List("statuses: STATUS_CODE_STUCK"), "a");
  rig_.Try("RetryInstance", "name: 'a'");
  EXPECT_EQ(worker_.Work(), "a.charge");
}

TEST_P(Workers, ADoubtGoesToAHookOnlyOnceItsBodyIsSurelyOver) {
  worker_.body = Hang;
  worker_.Say(1, ServeShop());
  ASSERT_EQ(worker_.Work(), "a.charge");
  worker_.rpc().Cancel();
  WorkAgent second(rig_);
  EXPECT_EQ(second.Say(1, ServeShop(1, "resolves_doubts: true")), "1 serving 1");
  EXPECT_EQ(StatusOf(rig_), "IN_DOUBT");
  const std::string run = "run_id: '" + worker_.last_run_id() + "' ";
  for (int beat = 0; beat < 3; ++beat) {
    rig_.Advance(absl::Seconds(7));
    rig_.Try("RecoverRun", run + "instance: 'a' last_step_begun: 1 body_running: true");
  }
  EXPECT_EQ(second.Exchange(), "");
  rig_.Advance(absl::Seconds(10));
  EXPECT_EQ(second.Exchange(), "-1 doubt a");
  EXPECT_EQ(second.Say(-1, "leave {}"), "-1 end OK");
  rig_.Advance(absl::Seconds(2));
  EXPECT_EQ(second.Exchange(), "-2 doubt a");
  ASSERT_EQ(rig_.Try("ResolveStep", run + "step: 1 resolution: RESOLUTION_NOT_RUN"), "OK");
  EXPECT_EQ(second.Say(-2, "leave {}"), "-2 end OK; -3 assign a");
  EXPECT_EQ(second.Work(), "a.charge");
}

TEST_P(Workers, AFinishedInstanceTakesNoRunsAndGoesAfterItsRolesRetention) {
  ASSERT_EQ(rig_.PutRole(absl::StrCat(kShop, "finish: paid\nretention: 1h")), "OK");
  const auto wait = rig_.Open("WaitInstance", "name: 'a'");
  worker_.Say(1, ServeShop());
  EXPECT_EQ(ReasonOf(wait->status()), "(open)");
  worker_.Work();
  EXPECT_EQ(static_cast<v1::WaitInstanceResponse&>(*wait->Take()).instance().status().code(),
            v1::STATUS_CODE_FINISHED);
  Update(Set("paid", false));
  EXPECT_EQ(worker_.Say(2, "message { start { instance: 'a' } }"), "2 end INSTANCE_FINISHED");
  EXPECT_EQ(rig_.Try("RetryInstance", "name: 'a'"), "INSTANCE_FINISHED");
  const auto again = rig_.Call<v1::CreateInstanceResponse>(
      "CreateInstance", "name: 'a' role: 'Shop' keep_existing: true");
  EXPECT_TRUE(again.value().existed());
  rig_.Advance(absl::Minutes(59));
  EXPECT_EQ(StatusOf(rig_), "FINISHED");
  rig_.Advance(absl::Minutes(2));
  EXPECT_EQ(rig_.Try("GetInstance", "name: 'a'"), "INSTANCE_NOT_FOUND");
}

TEST_P(Workers, RunsAreKeptForTheirRolesRetention) {
  ASSERT_EQ(rig_.PutRole(absl::StrCat(kShop, "retention: 30d")), "OK");
  worker_.Say(1, ServeShop());
  worker_.Work();
  rig_.Advance(absl::Hours(29 * 24));
  EXPECT_EQ(CountRuns(""), 1);
  rig_.Advance(absl::Hours(2 * 24));
  EXPECT_EQ(CountRuns(""), 0);
}

TEST_P(Workers, WaitGivesWhatThereIsWhenTheTimeIsUp) {
  const auto wait = rig_.Open("WaitInstance", "name: 'a' timeout { seconds: 1 }");
  rig_.RunUntilIdle();
  rig_.Advance(absl::Seconds(1));
  EXPECT_EQ(static_cast<v1::WaitInstanceResponse&>(*wait->Take()).instance().status().code(),
            v1::STATUS_CODE_READY);
}

TEST_P(Workers, PagesMissNoneOfThoseThatBecameReadyAtOneMoment) {
  for (const char* name : {"b", "c", "d", "e"}) Create(name);
  worker_.Say(1, ServeShop());
  worker_.Work();
  worker_.Say(1, "leave {}");
  ASSERT_EQ(rig_.PutRole(absl::StrCat(kShop, "description: new")), "OK");
  rig_.Advance(absl::Seconds(5));
  Create("f");
  EXPECT_EQ(List("statuses: STATUS_CODE_READY"), "a b c d e f");
  EXPECT_EQ(List("statuses: STATUS_CODE_READY older_than { seconds: 4 }"), "a b c d e");
}

TEST_P(Workers, ListsGoByStatusRoleAndAge) {
  ASSERT_EQ(rig_.PutRole(kEndless), "OK");
  rig_.Try("CreateInstance", "name: 'e' role: 'Endless'");
  Create("b");
  worker_.Say(1, ServeShop());
  worker_.Work();
  worker_.Say(1, "leave {}");
  rig_.Advance(absl::Seconds(5));
  Create("d");
  Create("c");
  EXPECT_EQ(List(""), "a b c d e");
  EXPECT_EQ(List("statuses: STATUS_CODE_READY"), "e d c");
  EXPECT_EQ(List("statuses: [STATUS_CODE_DONE, STATUS_CODE_READY] role: 'Shop'"), "d c a b");
  EXPECT_EQ(List("older_than { seconds: 4 }"), "e a b");
  EXPECT_EQ(List("newer_than { seconds: 4 }"), "d c");
  EXPECT_EQ(rig_.Try("ListInstances", "statuses: STATUS_CODE_UNSPECIFIED"), "INVALID_REQUEST");
  EXPECT_EQ(rig_.Try("ListInstances", "older_than { seconds: -1 }"), "INVALID_REQUEST");

  rig_.PutRole(absl::StrCat(kShop, "description: new"));
  worker_.Say(2, "message { start { instance: 'c'" + Set("visits", 1) + "} }");
  worker_.Say(2, "leave {}");
  EXPECT_EQ(CountRuns("role: 'Shop'"), 3);
  EXPECT_EQ(CountRuns("role: 'Shop' page_size: 2"), 2);
  EXPECT_EQ(CountRuns("role: 'Endless'"), 0);
  EXPECT_EQ(CountRuns("role: 'Shop' older_than { seconds: 4 }"), 2);
  EXPECT_EQ(CountRuns("newer_than { seconds: 4 }"), 1);
  EXPECT_EQ(CountRuns("failed: true"), 1);
  EXPECT_EQ(CountRuns("failed: true role: 'Endless'"), 0);
  EXPECT_EQ(CountRuns("failed: true instance: 'a'"), 0);
  EXPECT_EQ(CountRuns("failures: FAILURE_INTERRUPTED instance: 'c'"), 1);
  EXPECT_EQ(CountRuns("failures: FAILURE_NO_PLAN"), 0);
  EXPECT_EQ(rig_.Try("ListRuns", "role: 'Nothing'"), "ROLE_NOT_FOUND");
}

TEST_P(Workers, ADryRunCountsAndStoresNothing) {
  worker_.Say(1, ServeShop());
  worker_.Work();
  worker_.Say(1, "leave {}");
  Create("b", Set("visits", 2));
  const auto impact = [&](const std::string& role, const std::string& more) {
    return rig_
        .Call<v1::PutRoleResponse>("PutRole", absl::StrCat("dry_run: true source { text: '",
                                                           absl::CEscape(role), "' } ", more))
        .value()
        .impact()
        .ShortDebugString();
  };
  EXPECT_EQ(impact(kShop, ""), "unchanged: true");
  EXPECT_EQ(impact(absl::StrCat(kShop, "description: new"), ""), "instances: 2 woken: 1");
  const std::string narrower =
      absl::StrReplaceAll(kShop, {{"  visits: 0\n", ""}, {"visits += 1", "paid = false"}});
  EXPECT_TRUE(absl::StrContains(impact(narrower, ""), "incompatible: "));
  EXPECT_TRUE(
      absl::StrContains(impact(narrower, "discard_state: true"), "`b` would lose `visits`"));
  EXPECT_EQ(rig_.Call<v1::GetRoleResponse>("GetRole", "name: 'Shop'")->stored().version(), 1);
}

TEST_P(Workers, NewNamesMayHaveNoControlCharacterOfAnyKind) {
  for (const char* name : {"a\u009b", "a\u202e", "a\u2028"}) {
    EXPECT_EQ(rig_.Try("CreateInstance", absl::StrCat("role: 'Shop' name: '", name, "'")),
              "INVALID_REQUEST");
  }
}

TEST(WorkersOfReplicas, AreSentAwayNowAndThenButFinishTheirRuns) {
  TestStore store(/*shared=*/true);
  Rig rig(store, {.max_connection_age = absl::Seconds(10)});
  rig.Prepare(kShop);
  WorkAgent worker(rig);
  worker.Say(1, ServeShop());
  rig.Advance(absl::Seconds(12));
  EXPECT_EQ(worker.Exchange(), "go away");
  EXPECT_EQ(worker.Work(), "a.charge");
  rig.Advance(absl::Seconds(5));
  EXPECT_EQ(ReasonOf(worker.rpc().status()), "SHUTTING_DOWN");
  EXPECT_EQ(StatusOf(rig), "DONE");
}

TEST(WorkersOfReplicas, ShareTheQueueAndOutliveAServer) {
  TestStore store(/*shared=*/true);
  auto first = std::make_unique<Rig>(store);
  Rig second(store);
  first->Prepare(kShop);
  first->Try("CreateInstance", "name: 'b' role: 'Shop'");
  auto lost = std::make_unique<WorkAgent>(*first);
  WorkAgent worker(second);
  EXPECT_EQ(lost->Say(1, ServeShop()), "1 serving 1; -1 assign a");
  EXPECT_EQ(worker.Say(1, ServeShop(5)), "1 serving 1; -1 assign b");
  EXPECT_EQ(worker.Work(), "b.charge");
  lost.reset();
  first.reset();
  second.Advance(absl::Seconds(11));
  EXPECT_EQ(worker.Work(), "a.charge");
}

}  // namespace
}  // namespace surefoot::server
