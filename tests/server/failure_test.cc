// What happens when the store fails.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

using ::testing::IsEmpty;
using Fault = TestConnection::Fault;

class StoreFailure : public ::testing::Test {
 protected:
  StoreFailure() { rig_.Prepare(kShop); }

  // Like Rig::Step, but it waits out the retries.
  std::vector<v1::ServiceMessage> StepAndWait(FakeRpc& run, const std::string& message) {
    run.Write(message);
    rig_.RunUntilIdle();
    rig_.Advance(Rig::kRetriesEnd);
    return rig_.Step(run);
  }

  std::string Health() {
    using Response = grpc::health::v1::HealthCheckResponse;
    return Response::ServingStatus_Name(rig_.Call<Response>("Check", "")->status());
  }

  TestStore store_;
  Rig rig_{store_};
};

TEST_F(StoreFailure, NothingIsAcknowledgedOrRememberedUntilTheCauseIsGone) {
  rig_.database().fault = Fault::kWritesFail;
  EXPECT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + Set("visits", 1)), "STORE_UNAVAILABLE");
  EXPECT_EQ(rig_.Try("CreateInstance", "name: 'b' role: 'Shop'"), "STORE_UNAVAILABLE");
  EXPECT_EQ(rig_.Try("DeleteInstance", "name: 'a'"), "STORE_UNAVAILABLE");
  EXPECT_EQ(rig_.PutRole("name: Other"), "STORE_UNAVAILABLE");
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=false visits=0");
  EXPECT_EQ(rig_.Try("GetInstance", "name: 'b'"), "INSTANCE_NOT_FOUND");
  EXPECT_EQ(rig_.Try("Plan", "role_name: 'Other'"), "ROLE_NOT_FOUND");

  rig_.database().fault = Fault::kNone;
  EXPECT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + Set("visits", 1)), "OK");
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=false visits=1");
}

TEST_F(StoreFailure, AGaugeShowsItEvenOnAnIdleServer) {
  for (const Fault fault : {Fault::kEverythingFails, Fault::kNone}) {
    rig_.database().fault = fault;
    rig_.Advance(absl::Seconds(2));
    EXPECT_EQ(rig_.backend().metrics.store_up.Value(), fault == Fault::kNone ? 1 : 0);
  }
}

TEST_F(StoreFailure, ADispatchThatIsNotStoredIsNotSent) {
  const auto run = rig_.Open("Think", kStartA);
  ASSERT_TRUE(rig_.Step(*run).back().has_measure());
  rig_.database().fault = Fault::kWritesFail;
  EXPECT_THAT(StepAndWait(*run, "measurement {}"), IsEmpty());
  EXPECT_EQ(ReasonOf(run->status()), "STORE_UNAVAILABLE");

  rig_.database().fault = Fault::kNone;
  EXPECT_THAT(rig_.Get().doubts(), IsEmpty());
  EXPECT_EQ(rig_.Get().run_id(), "");
}

TEST_F(StoreFailure, ADispatchThatMayBeStoredIsInDoubt) {
  const auto run = rig_.Open("Think", kStartA);
  rig_.Step(*run);
  rig_.database().fault = Fault::kAnswerIsLost;
  EXPECT_THAT(StepAndWait(*run, "measurement {}"), IsEmpty());

  rig_.database().fault = Fault::kNone;
  EXPECT_EQ(rig_.Get().doubts_size(), 1);
}

TEST_F(StoreFailure, AnOutcomeThatIsNotStoredIsInDoubtOnceTheStoreIsBack) {
  const auto run = rig_.Open("ExecuteViaHandle", kStartA);
  const std::string run_id = rig_.Step(*run).front().started().run_id();
  rig_.database().fault = Fault::kEverythingFails;
  EXPECT_THAT(StepAndWait(*run, Succeeded(1, Set("paid", true))), IsEmpty());
  EXPECT_EQ(ReasonOf(run->status()), "STORE_UNAVAILABLE");
  rig_.Advance(absl::Seconds(5));

  // GetRun does not touch the instance, so the server must have ended the run by itself.
  rig_.database().fault = Fault::kNone;
  rig_.Advance(absl::Seconds(2));
  const v1::Run stored = rig_.Call<v1::GetRunResponse>("GetRun", "run_id: '" + run_id + "'")->run();
  EXPECT_EQ(stored.result().failure(), v1::FAILURE_INTERRUPTED);
  EXPECT_EQ(stored.steps(0).status(), v1::STEP_STATUS_IN_DOUBT);
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=false visits=0");
}

TEST_F(StoreFailure, AGuardSeesAnUpdateThatWasStoredButNotAcknowledged) {
  const auto run = rig_.Open("Think", kStartA);
  rig_.Step(*run);
  rig_.database().fault = Fault::kAnswerIsLost;
  EXPECT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + Set("approved", false)), "STORE_UNAVAILABLE");
  rig_.database().fault = Fault::kNone;
  EXPECT_EQ(rig_.Step(*run, "measurement {}").back().result().failure(),
            v1::FAILURE_PRECONDITION_STALE);
}

TEST_F(StoreFailure, WritesThatArriveTogetherShareACommitAndItsFate) {
  const auto create_all = [&] {
    std::vector<std::shared_ptr<FakeRpc>> calls;
    calls.reserve(50);
    for (int i = 0; i < 50; ++i) {
      calls.push_back(rig_.Open("CreateInstance", absl::StrCat("role: 'Shop' name: 'n", i, "'")));
    }
    rig_.database().commits = 0;
    rig_.RunUntilIdle();
    if (rig_.database().fault == Fault::kNone) {
      EXPECT_EQ(rig_.database().commits, 1);
    }
    rig_.Advance(Rig::kRetriesEnd);
    return std::ranges::count_if(calls, [](const auto& call) { return call->status()->ok(); });
  };
  rig_.database().fault = Fault::kWritesFail;
  EXPECT_EQ(create_all(), 0);
  rig_.database().fault = Fault::kNone;
  EXPECT_EQ(create_all(), 50);
}

TEST_F(StoreFailure, OneThatPassesEndsNoRunAndAppliesNothingTwice) {
  int visits = 0;
  for (const Fault fault : {Fault::kWritesFail, Fault::kAnswerIsLost}) {
    for (const int failures : {1, 2}) {
      const auto run = rig_.Open("ExecuteViaHandle",
                                 "start { instance: 'a' steps { steps { action: 'visit' } } }");
      ASSERT_TRUE(rig_.Step(*run).back().has_run_action());
      rig_.database().fault = fault;
      rig_.database().faulty_commits = failures;
      run->Write(Succeeded(1, Set("visits", ++visits)));
      rig_.RunUntilIdle();
      rig_.Advance(absl::Milliseconds(30));
      const std::vector<v1::ServiceMessage> messages = rig_.Step(*run);
      ASSERT_EQ(messages.size(), 2);
      EXPECT_TRUE(messages.back().result().success());
      EXPECT_EQ(messages.back().state_etag(), rig_.Get().etag());
      EXPECT_EQ(rig_.Get().state().at("visits").int_value(), visits);
    }
  }
  EXPECT_THAT(rig_.Get().doubts(), IsEmpty());
}

TEST_F(StoreFailure, AReportThatTheStoreCannotTakeEndsItsRunWithThatCause) {
  const std::string key(250, 'k');
  ASSERT_EQ(rig_.PutRole(absl::StrCat("{name: R, types: {t: [", key, "]}, state: {n: 0, ",
                                      "'v[t, t, t, t, t, t, t, t, t]': 0}, "
                                      "actions: [{name: go, postcondition: n = 1}]}")),
            "OK");
  ASSERT_EQ(rig_.Try("CreateInstance", "name: 'b' role: 'R'"), "OK");
  const auto run = rig_.Open("Think", "start { instance: 'b' steps { steps { action: 'go' } } }");
  const std::string id = "run_id: '" + rig_.Step(*run).front().started().run_id() + "'";
  const std::string name = absl::StrCat("v[", absl::StrJoin(std::vector(9, key), ","), "]");
  const auto messages = rig_.Step(*run, Succeeded(1, Set("n", 1) + Set(name, 1)));
  EXPECT_EQ(ReasonOf(run->status()), "LIMIT_EXCEEDED");
  ASSERT_EQ(messages.size(), 1);
  EXPECT_EQ(messages[0].step_result().status(), v1::STEP_STATUS_IN_DOUBT);
  EXPECT_THAT(rig_.Call<v1::GetRunResponse>("GetRun", id)->run().result().message(),
              ::testing::HasSubstr("longer than"));
  EXPECT_EQ(rig_.StateOf("b"), "n=0");
}

TEST_F(StoreFailure, ACallThatIsGivenUpWhileItWaitsIsDropped) {
  rig_.database().fault = Fault::kWritesFail;
  rig_.database().faulty_commits = 2;
  rig_.Open("UpdateInstance", "name: 'a'" + Set("visits", 1));
  const auto impatient = rig_.Open("UpdateInstance", "name: 'a'" + Set("visits", 2));
  rig_.RunUntilIdle();
  impatient->Cancel();
  rig_.Advance(absl::Milliseconds(30));
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=false visits=1");
}

TEST_F(StoreFailure, AServerThatCannotWriteIsNotServingUntilItCan) {
  rig_.database().fault = Fault::kWritesFail;
  ASSERT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + Set("visits", 1)), "STORE_UNAVAILABLE");
  for (int second = 0; second < 3; ++second) {
    rig_.Advance(absl::Seconds(1));
    EXPECT_EQ(Health(), "NOT_SERVING");
  }
  rig_.database().fault = Fault::kNone;
  rig_.Advance(absl::Seconds(1));
  EXPECT_EQ(Health(), "SERVING");
}

}  // namespace
}  // namespace surefoot::server
