// Two servers on one store.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_join.h"
#include "server/services/services.h"
#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Replicas : public ::testing::Test {
 protected:
  Replicas() { one_.Prepare(kShop); }

  void ExpireLeases() {
    Database& database = two_.database();
    database.Begin(Database::Lock::kShared);
    database.Execute("UPDATE leases SET expire_time = 0");
    ASSERT_EQ(database.Commit(), absl::OkStatus());
  }

  TestStore store_{/*shared=*/true};
  Rig one_{store_};
  Rig two_{store_};
};

TEST_F(Replicas, EachSeesWhatTheOtherWrote) {
  EXPECT_EQ(one_.StateOf(), two_.StateOf());
  ASSERT_EQ(two_.Try("UpdateInstance", "name: 'a'" + Set("visits", 2)), "OK");
  EXPECT_EQ(one_.StateOf(), "approved=true paid=false visits=2");
  ASSERT_EQ(two_.PutRole("{name: Shop, state: {visits: 0}}"), "OK");
  EXPECT_EQ(one_.StateOf(), "visits=2");
  ASSERT_EQ(two_.Try("DeleteInstance", "name: 'a'"), "OK");
  EXPECT_EQ(one_.Try("GetInstance", "name: 'a'"), "INSTANCE_NOT_FOUND");
  ASSERT_EQ(two_.Try("DeleteRole", "name: 'Shop'"), "OK");
  EXPECT_EQ(one_.Try("Plan", "role_name: 'Shop'"), "ROLE_NOT_FOUND");
}

TEST_F(Replicas, AnInstanceDeletedWhileItIsReadIsNotShownWithItsInitialState) {
  ASSERT_EQ(one_.Try("UpdateInstance", "name: 'a'" + Set("paid", true)), "OK");
  two_.database().after_next_query = [&] {
    EXPECT_EQ(one_.Try("DeleteInstance", "name: 'a'"), "OK");
  };
  EXPECT_EQ(two_.Try("GetInstance", "name: 'a'"), "INSTANCE_NOT_FOUND");
}

TEST_F(Replicas, ObjectsKeepTheirOrderWhoeverAddsThemAndFewAreWrittenAgain) {
  ASSERT_EQ(one_.PutRole("{name: R, types: {t: [declared]}, state: {'on[t]': false}}"), "OK");
  ASSERT_EQ(one_.Try("CreateInstance",
                     "name: 'b' role: 'R' goals { name: 'g' condition: 'all(on[x] for x in t)' }"),
            "OK");
  std::vector<std::string> expected;
  for (int i = 0; i < 100; ++i) {
    const std::string& name = expected.emplace_back(absl::StrCat(std::string(240, 'n'), i));
    const std::string names =
        absl::StrJoin({name, expected[0], name, std::string("declared")}, "' names: '");
    Rig& rig = i % 3 == 0 ? one_ : two_;
    ASSERT_EQ(
        rig.Try("UpdateInstance", absl::StrCat("name: 'b' objects { key: 't' value { names: '",
                                               names, "' } }", Set("on[" + name + "]", true))),
        "OK");
  }
  Rig restarted(store_);
  for (Rig* rig : {&one_, &two_, &restarted}) {
    const v1::Instance instance = rig->Get("b");
    EXPECT_TRUE(std::ranges::equal(instance.objects().at("t").names(), expected));
    EXPECT_EQ(instance.goals_size(), 1);
    EXPECT_EQ(instance.state().size(), expected.size());
  }
  int64_t largest = 0;
  ASSERT_EQ(
      one_.database().Query("SELECT CAST(max(length(record)) AS BIGINT) FROM definition_parts", {},
                            [&](const Row& row) { largest = row.Int(0); }),
      absl::OkStatus());
  EXPECT_LT(largest, 9 << 10);
  EXPECT_EQ(two_.Try("UpdateInstance", "name: 'b' objects { key: 'u' value {} }"),
            "INVALID_REQUEST");
}

TEST_F(Replicas, AnInstanceHasOneRunAtATime) {
  const auto run = one_.Open("Think", kStartA);
  const std::string run_id = one_.Step(*run).front().started().run_id();
  EXPECT_EQ(two_.Try("Think", kStartA), "RUN_IN_PROGRESS");
  EXPECT_EQ(two_.Get().run_id(), run_id);
}

TEST_F(Replicas, OfTwoStartsDecidedAtOnceOneLoses) {
  const auto first = one_.Open("Think", kStartA);
  const auto second = two_.Open("Think", kStartA);
  two_.database().before_next_transaction = [&] {
    EXPECT_TRUE(one_.Step(*first).back().has_measure());
  };
  EXPECT_TRUE(two_.Step(*second).back().has_started());
  EXPECT_EQ(ReasonOf(second->status()), "RUN_IN_PROGRESS");
}

TEST_F(Replicas, ARunThatIsNotStoredYetDoesNotRepeatTheStepsOfOneThatCameBetween) {
  const std::string start = R"(start { instance: 'a'
      options { goals { name: 'visited' condition: 'visits >= 1' } } })";
  const auto late = two_.Open("ExecuteViaHandle", start);
  two_.database().before_next_transaction = [&] {
    const auto between = one_.Open("ExecuteViaHandle", start);
    one_.Step(*between);
    one_.Step(*between, R"(action_result { step: 1 outcome: OUTCOME_SUCCEEDED
                               state { key: 'visits' value { int_value: 1 } } })");
  };
  const v1::RunResult result = two_.Step(*late).back().result();
  EXPECT_TRUE(result.success());
  EXPECT_THAT(result.steps(), IsEmpty());
}

TEST_F(Replicas, AnIdleRunIsNotStored) {
  ASSERT_EQ(
      one_.Try("UpdateInstance", "name: 'a' state { key: 'paid' value { bool_value: true } }"),
      "OK");
  ASSERT_EQ(one_.Try("Think", kStartA), "OK");
  two_.database().before_next_transaction = [] { ADD_FAILURE() << "it wrote"; };
  EXPECT_EQ(two_.Try("Think", "start { instance: 'a' attempt_id: 'made-up' }"), "OK");
  two_.database().before_next_transaction = nullptr;
  EXPECT_THAT(two_.Call<v1::ListRunsResponse>("ListRuns", "").value().runs(), IsEmpty());
}

TEST_F(Replicas, EachSeesWhatTheInstanceRemembers) {
  const auto first = one_.Open("ExecuteViaHandle", kStartA);
  const std::string key = one_.Step(*first).back().run_action().idempotency_key();
  EXPECT_THAT(two_.Get().memory(), IsEmpty());
  one_.Step(*first, "action_result { step: 1 outcome: OUTCOME_FAILED }");
  const auto second = two_.Open("ExecuteViaHandle", kStartA);
  EXPECT_EQ(two_.Step(*second).back().run_action().idempotency_key(), key);
  two_.Step(*second, "action_result { step: 1 outcome: OUTCOME_SUCCEEDED }");
  ASSERT_EQ(
      one_.Try("UpdateInstance", "name: 'a' state { key: 'paid' value { bool_value: true } }"),
      "OK");
  EXPECT_THAT(two_.Get().memory(), IsEmpty());
}

TEST_F(Replicas, AGuardSeesAnUpdateThatOnlyTheStoreKnowsOf) {
  const auto run = one_.Open("Think", kStartA);
  one_.Step(*run);
  ASSERT_EQ(two_.Try("UpdateInstance", "name: 'a'" + Set("approved", false)), "OK");
  const auto messages = one_.Step(*run, "measurement {" + Set("visits", 1) + "}");
  ASSERT_EQ(messages.size(), 2);
  EXPECT_EQ(messages[0].step_result().status(), v1::STEP_STATUS_PRECONDITION_STALE);
  EXPECT_EQ(messages[0].changes().size(), 1);
  EXPECT_EQ(two_.StateOf(), "approved=false paid=false visits=1");
}

TEST_F(Replicas, AWatchHearsOfTheOthersUpdates) {
  const auto watch = one_.Open("WatchInstance", "name: 'a'");
  one_.RunUntilIdle();
  ASSERT_NE(watch->Take(), nullptr);
  ASSERT_EQ(two_.Try("UpdateInstance", "name: 'a'" + Set("visits", 7)), "OK");
  one_.Advance(absl::Milliseconds(50));
  const auto change = watch->Take();
  ASSERT_NE(change, nullptr);
  EXPECT_EQ(static_cast<v1::WatchInstanceResponse&>(*change).state().at("visits").int_value(), 7);
}

TEST_F(Replicas, AWatchHearsOfANewVersionOfTheRole) {
  const auto watch = one_.Open("WatchInstance", "name: 'a'");
  one_.RunUntilIdle();
  ASSERT_NE(watch->Take(), nullptr);
  ASSERT_EQ(two_.PutRole("{name: Shop, state: {added: 7}}"), "OK");
  one_.Advance(absl::Milliseconds(50));
  const auto change = watch->Take();
  ASSERT_NE(change, nullptr);
  EXPECT_EQ(static_cast<v1::WatchInstanceResponse&>(*change).state().at("added").int_value(), 7);
}

TEST_F(Replicas, OneThatCannotRenewItsLeaseIsNotServing) {
  using Response = grpc::health::v1::HealthCheckResponse;
  one_.database().fault = TestConnection::Fault::kEverythingFails;
  one_.Advance(absl::Seconds(4));
  EXPECT_EQ(one_.Call<Response>("Check", "")->status(), Response::NOT_SERVING);
  one_.database().fault = TestConnection::Fault::kNone;
  one_.Advance(absl::Seconds(4));
  EXPECT_EQ(one_.Call<Response>("Check", "")->status(), Response::SERVING);
}

TEST_F(Replicas, OneWhoseMainLoopIsHeldUpKeepsItsLease) {
  const auto run = one_.Open("ExecuteViaHandle", kStartA);
  const std::string run_id = one_.Step(*run).front().started().run_id();
  ExpireLeases();
  one_.runtime().Advance(absl::Seconds(4));
  one_.backend().store.lease_connection().loop->RunRound();
  EXPECT_EQ(two_.Get().run_id(), run_id);
}

TEST_F(Replicas, CancelGivesTheSameResultOnEither) {
  std::vector<std::string> results;
  for (Rig* asked : {&one_, &two_}) {
    const std::string name = asked == &one_ ? "own" : "other";
    ASSERT_EQ(one_.Try("CreateInstance", "role: 'Shop' name: '" + name + "'"), "OK");
    const auto run = one_.Open("Think", "start { instance: '" + name + "' }");
    const std::string id = "run_id: '" + one_.Step(*run).front().started().run_id() + "'";
    ASSERT_TRUE(one_.Step(*run, "measurement {}").back().has_run_action());
    const auto cancel = asked->Open("CancelRun", id);
    asked->RunUntilIdle();
    one_.Advance(absl::Milliseconds(50));
    two_.Advance(absl::Milliseconds(50));
    EXPECT_EQ(ReasonOf(cancel->status()), "OK");
    EXPECT_EQ(two_.Get(name).doubts_size(), 1);

    const auto messages = one_.Step(*run);
    ASSERT_EQ(messages.size(), 2);
    EXPECT_EQ(messages[0].step_result().status(), v1::STEP_STATUS_IN_DOUBT);
    EXPECT_EQ(messages[1].result().failure(), v1::FAILURE_CANCELLED);
    EXPECT_EQ(messages[1].result().goals_size(), 1);
    results.push_back(messages[1].result().DebugString() +
                      two_.Call<v1::GetRunResponse>("GetRun", id)->run().result().DebugString());
  }
  EXPECT_EQ(results[0], results[1]);
}

TEST_F(Replicas, EitherStopsAnInterruptibleBody) {
  ASSERT_EQ(one_.PutRole(R"(
name: Walker
state: {wolf: false, there: false}
goals: [{name: safe, condition: not wolf, priority: CRITICAL}, {name: there, condition: there}]
actions: [{name: walk, postcondition: there = true, interruptible: true}])"),
            "OK");
  for (const std::string method : {"UpdateInstance", "CancelRun"}) {
    ASSERT_EQ(one_.Try("CreateInstance", "role: 'Walker' name: '" + method + "'"), "OK");
    const auto run = one_.Open("Think", "start { instance: '" + method + "' }");
    const std::string id = one_.Step(*run).front().started().run_id();
    const auto call =
        two_.Open(method, method == "CancelRun" ? "run_id: '" + id + "'"
                                                : "name: '" + method + "'" + Set("wolf", true));
    two_.RunUntilIdle();
    one_.Advance(absl::Milliseconds(50));
    const auto told = one_.Step(*run);
    ASSERT_EQ(told.size(), 1);
    EXPECT_EQ(told[0].stop_action().step(), 1);

    const auto end = one_.Step(*run, "action_result { step: 1 outcome: OUTCOME_STOPPED }");
    ASSERT_EQ(end.size(), 2);
    EXPECT_EQ(end[0].step_result().status(), v1::STEP_STATUS_STOPPED);
    EXPECT_EQ(end[1].result().failure(),
              method == "CancelRun" ? v1::FAILURE_CANCELLED : v1::FAILURE_GOAL_BROKEN);
    two_.Advance(absl::Milliseconds(50));
    EXPECT_EQ(ReasonOf(call->status()), "OK");
    EXPECT_THAT(two_.Get(method).doubts(), IsEmpty());
  }
}

TEST_F(Replicas, CancelEndsTheRunOfAServerThatDoesNotAnswer) {
  const auto run = one_.Open("ExecuteViaHandle", kStartA);
  const std::string id = "run_id: '" + one_.Step(*run).front().started().run_id() + "'";
  const auto cancel = two_.Open("CancelRun", id);
  two_.RunUntilIdle();
  EXPECT_EQ(ReasonOf(cancel->status()), "(open)");
  two_.Advance(absl::Seconds(3));
  EXPECT_EQ(ReasonOf(cancel->status()), "OK");
  EXPECT_EQ(two_.Call<v1::GetRunResponse>("GetRun", id)->run().result().failure(),
            v1::FAILURE_CANCELLED);
  EXPECT_THAT(one_.Step(*run, Succeeded(1, Set("paid", true))), IsEmpty());
  EXPECT_EQ(two_.Get().doubts_size(), 1);
}

TEST_F(Replicas, AServerPausedPastItsLeaseCanWriteNothingMore) {
  const auto run = one_.Open("ExecuteViaHandle", kStartA);
  const std::string run_id = one_.Step(*run).front().started().run_id();
  two_.Advance(absl::Seconds(2));
  ASSERT_EQ(two_.Get().run_id(), run_id);

  ExpireLeases();
  two_.Advance(absl::Seconds(2));
  EXPECT_TRUE(
      two_.Call<v1::GetRunResponse>("GetRun", "run_id: '" + run_id + "'")->run().has_result());

  EXPECT_THAT(one_.Step(*run, Succeeded(1, Set("paid", true))), IsEmpty());
  EXPECT_EQ(ReasonOf(run->status()), "RUN_INTERRUPTED");
  EXPECT_EQ(one_.StateOf(), "approved=true paid=false visits=0");
  EXPECT_EQ(one_.Try("Think", kStartA), "STEP_IN_DOUBT");
}

TEST_F(Replicas, AnUpdateCheckedAgainstAnOlderRoleIsCheckedAgain) {
  one_.database().before_next_transaction = [&] {
    EXPECT_EQ(two_.PutRole("{name: Shop, state: {paid: false}}"), "OK");
  };
  EXPECT_EQ(one_.Try("UpdateInstance", "name: 'a'" + Set("visits", 1)), "INVALID_REPORT");
}

TEST_F(Replicas, CallsThatComeTogetherShareOneRead) {
  ASSERT_EQ(one_.Try("CreateInstance", "name: 'c' role: 'Shop'"), "OK");
  ASSERT_EQ(one_.Get("a").role(), one_.Get("c").role());
  const int queries = one_.database().queries;
  std::vector<std::shared_ptr<FakeRpc>> calls;
  for (const char* name : {"a", "b", "c", "a"}) {
    calls.push_back(one_.Open("GetInstance", absl::StrCat("name: '", name, "'")));
  }
  one_.RunUntilIdle();
  EXPECT_EQ(one_.database().queries, queries + 1);
  std::vector<std::string> reasons(calls.size());
  std::ranges::transform(calls, reasons.begin(),
                         [](auto& call) { return ReasonOf(call->status()); });
  EXPECT_THAT(reasons, ElementsAre("OK", "INSTANCE_NOT_FOUND", "OK", "OK"));
}

TEST_F(Replicas, ACallThatComesDuringAReadGetsItsOwn) {
  const auto later = std::make_shared<FakeRpc>(
      *v1::GetInstanceRequest::descriptor()->file()->service(0)->FindMethodByName("GetInstance"),
      Scope::kRead);
  ASSERT_EQ(one_.Get().run_id(), "");
  one_.database().after_next_query = [&] {
    EXPECT_EQ(two_.Try("UpdateInstance", "name: 'a'" + Set("visits", 1)), "OK");
    v1::GetInstanceRequest request;
    request.set_name("a");
    GetInstance(one_.backend(), request, later);
  };
  const std::string etag = one_.Get().etag();
  const auto response = later->Take();
  EXPECT_NE(dynamic_cast<const v1::GetInstanceResponse&>(*response).instance().etag(), etag);
}

}  // namespace
}  // namespace surefoot::server
