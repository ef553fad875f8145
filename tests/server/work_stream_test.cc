// The Work stream itself: the agent's own runs, Maintain, and recovery after a break.

#include <gtest/gtest.h>

#include "tests/server/roles.h"
#include "tests/server/work_agent.h"

namespace surefoot::server {
namespace {

constexpr char kStart[] = "message { start { instance: 'a' attempt_id: 'try' } }";
constexpr char kMeasured[] = "message { measurement {} }";
constexpr char kMaintain[] = "maintain { instance: 'a' period { seconds: 100 } }";

class WorkStreamTest : public ::testing::Test {
 protected:
  WorkStreamTest() { rig_.Prepare(kShop); }

  void DispatchCharge() {
    ASSERT_EQ(agent_.Say(1, kStart), "1 measure");
    ASSERT_EQ(agent_.Say(1, kMeasured), "1 run charge");
  }

  v1::RecoverRunResponse Recover(const std::string& rest) {
    const std::string run = absl::StrCat("instance: 'a' run_id: '", agent_.last_run_id(), "' ");
    return rig_.Call<v1::RecoverRunResponse>("RecoverRun", run + rest).value();
  }

  static std::string Charged(const std::string& state = Set("paid", true)) {
    return "last_step_begun: 1 results { step: 1 outcome: OUTCOME_SUCCEEDED" + state + " }";
  }

  TestStore store_;
  Rig rig_{store_};
  WorkAgent agent_{rig_};
};

TEST_F(WorkStreamTest, CarriesManyRunsInOnePacket) {
  std::string starts;
  for (int i = 1; i <= 600; ++i) {
    ASSERT_EQ(rig_.Try("CreateInstance", absl::StrCat("name: 'n", i, "' role: 'Shop'")), "OK");
    absl::StrAppend(&starts, "frames { channel: ", i, " message { start { instance: 'n", i,
                    "' } } }");
  }
  agent_.Exchange(starts);
  const int packets = agent_.packets();
  agent_.Work();
  EXPECT_LT(agent_.packets() - packets, 60);
  EXPECT_EQ(StatusOf(rig_, "n1"), "DONE");
  EXPECT_EQ(StatusOf(rig_, "n600"), "DONE");
}

TEST_F(WorkStreamTest, AChannelsErrorLeavesTheOthersAlone) {
  DispatchCharge();
  EXPECT_EQ(agent_.Say(2, kStart), "2 end RUN_IN_PROGRESS");
  EXPECT_EQ(agent_.Say(3, "message { start { instance: 'nobody' } }"), "3 end INSTANCE_NOT_FOUND");
  EXPECT_EQ(agent_.Say(4, "message { start {} }"), "4 end INVALID_REQUEST");
  EXPECT_EQ(agent_.Say(5, kMeasured), "5 end UNEXPECTED_MESSAGE");
  EXPECT_EQ(agent_.Say(2, kMeasured), "");
  EXPECT_EQ(agent_.Say(1, "message {" + Succeeded(1, Set("paid", true)) + "}"), "1 measure");
  EXPECT_EQ(agent_.Say(1, kMeasured), "1 success; 1 end OK");
  agent_.Say(2, kStart);
  EXPECT_EQ(ReasonOf(agent_.rpc().status()), "UNEXPECTED_MESSAGE");
}

TEST_F(WorkStreamTest, HandleMeasuresNothing) {
  EXPECT_EQ(agent_.Say(1, absl::StrCat("mode: RUN_MODE_HANDLE ", kStart)), "1 run charge");
  agent_.Work();
  EXPECT_EQ(StatusOf(rig_), "DONE");
}

TEST_F(WorkStreamTest, BeatsAndMissesASilentAgent) {
  DispatchCharge();
  agent_.Exchange("silence_limit { seconds: 25 }");
  const int packets = agent_.packets();
  for (int i = 0; i < 4; ++i) rig_.Advance(absl::Seconds(5));
  agent_.Exchange(" ");
  EXPECT_GE(agent_.packets() - packets, 2);
  rig_.Advance(absl::Seconds(24));
  EXPECT_EQ(ReasonOf(agent_.rpc().status()), "(open)");
  rig_.Advance(absl::Seconds(1));
  EXPECT_EQ(ReasonOf(agent_.rpc().status()), "RUN_INTERRUPTED");
  EXPECT_EQ(StatusOf(rig_), "IN_DOUBT");
}

TEST_F(WorkStreamTest, ADrainLetsTheBodyFinish) {
  DispatchCharge();
  bool drained = false;
  rig_.backend().Drain([&] { drained = true; });
  EXPECT_EQ(agent_.Exchange(), "go away");
  EXPECT_EQ(agent_.Say(2, kStart), "2 end SHUTTING_DOWN");
  agent_.Work();
  EXPECT_TRUE(drained);
  EXPECT_EQ(ReasonOf(agent_.rpc().status()), "SHUTTING_DOWN");
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=true visits=0");
}

TEST_F(WorkStreamTest, RecoveryEndsTheRunAndDeliversItsResultOnce) {
  DispatchCharge();
  const v1::RecoverRunResponse first = Recover(Charged(Set("paid", true) + Set("visits", 1)));
  EXPECT_EQ(agent_.Exchange(), "1 end RUN_INTERRUPTED");
  EXPECT_TRUE(first.unreported().empty());
  EXPECT_TRUE(first.instance().doubts().empty());
  EXPECT_EQ(first.instance().status().code(), v1::STATUS_CODE_READY);

  ASSERT_EQ(rig_.Try("UpdateInstance", "name: 'a'" + Set("visits", 7)), "OK");
  EXPECT_TRUE(Recover(Charged(Set("paid", true) + Set("visits", 1))).unreported().empty());
  EXPECT_EQ(rig_.StateOf(), "approved=true paid=true visits=7");
}

TEST_F(WorkStreamTest, RecoveryResolvesABodyThatNeverBegan) {
  DispatchCharge();
  agent_.rpc().Cancel();
  const auto found =
      rig_.Call<v1::RecoverRunResponse>("RecoverRun", "instance: 'a' attempt_id: 'try'");
  EXPECT_TRUE(found->instance().doubts().empty());
  const auto run =
      rig_.Call<v1::GetRunResponse>("GetRun", "run_id: '" + agent_.last_run_id() + "'");
  EXPECT_EQ(run->run().steps(0).status(), v1::STEP_STATUS_NOT_RUN);
}

TEST_F(WorkStreamTest, RecoveryLeavesAnothersAnswerAndARefusedReportsDoubt) {
  DispatchCharge();
  const std::string run = "run_id: '" + agent_.last_run_id() + "' ";
  EXPECT_EQ(rig_.Try("RecoverRun", "instance: 'a' " + run + Charged(Set("paid", 3))),
            "INVALID_REPORT");
  EXPECT_EQ(StatusOf(rig_), "IN_DOUBT");
  ASSERT_EQ(rig_.Try("ResolveStep", run + "step: 1 resolution: RESOLUTION_NOT_RUN"), "OK");
  const v1::RecoverRunResponse response = Recover(Charged());
  ASSERT_EQ(response.unreported_size(), 1);
  EXPECT_EQ(response.unreported(0), "paid");
}

TEST_F(WorkStreamTest, AStartThatComesAfterItsRecoveryIsRefused) {
  const auto found = rig_.Call<v1::RecoverRunResponse>(
      "RecoverRun",
      "instance: 'a' attempt_id: 'try' report { key: 'visits' value { int_value: 1 } }");
  EXPECT_EQ(found->unreported_size(), 1);
  EXPECT_EQ(agent_.Say(1, kStart), "1 end RUN_INTERRUPTED");
  EXPECT_EQ(agent_.Say(2, "message { start { instance: 'a' attempt_id: 'next' } }"), "2 measure");
}

TEST(WorkAmongReplicas, RecoveryEndsARunThatAnotherServerDrives) {
  TestStore store(/*shared=*/true);
  Rig owner(store);
  Rig other(store);
  owner.Prepare(kShop);
  WorkAgent agent(owner);
  agent.Say(1, kStart);
  ASSERT_EQ(agent.Say(1, kMeasured), "1 run charge");
  ASSERT_EQ(other.Try("RecoverRun", absl::StrCat("instance: 'a' run_id: '", agent.last_run_id(),
                                                 "' last_step_begun: 1 results { step: 1 outcome: "
                                                 "OUTCOME_SUCCEEDED",
                                                 Set("paid", true), "}")),
            "OK");
  EXPECT_EQ(agent.Say(1, "message {" + Succeeded(1, Set("visits", 5)) + "}"),
            "1 end RUN_INTERRUPTED");
  EXPECT_EQ(other.StateOf(), "approved=true paid=true visits=0");
}

TEST_F(WorkStreamTest, MaintainRestsUntilThereIsNews) {
  EXPECT_EQ(agent_.Say(1, kMaintain), "-1 due");
  EXPECT_EQ(agent_.Work(), ".charge");
  rig_.Advance(absl::Seconds(99));
  EXPECT_EQ(agent_.Exchange(), "");
  rig_.Advance(absl::Seconds(1));
  EXPECT_EQ(agent_.Exchange(), "-2 due");
  EXPECT_EQ(agent_.Work(), "");
  EXPECT_EQ(agent_.Say(1, "wake {}"), "-3 due");
  EXPECT_EQ(agent_.Work(), "");
  rig_.Try("UpdateInstance", "name: 'a'" + Set("paid", false));
  EXPECT_EQ(agent_.Work(), ".charge");
  rig_.Try("DeleteInstance", "name: 'a'");
  EXPECT_EQ(agent_.Exchange(), "1 end INSTANCE_NOT_FOUND");
}

TEST_F(WorkStreamTest, MaintainPausesAfterFailuresWhateverHappens) {
  agent_.body = [](const v1::RunAction&, v1::ActionResult& result) {
    result.set_outcome(v1::OUTCOME_FAILED);
    result.clear_state();
    return true;
  };
  agent_.Say(1, kMaintain);
  for (const int pause : {1, 2, 4}) {
    EXPECT_EQ(agent_.Work(), ".charge");
    rig_.Advance(0.75 * absl::Seconds(pause));
    rig_.Try("UpdateInstance", "name: 'a'" + Set("visits", pause));
    EXPECT_EQ(agent_.Say(1, "wake {}"), "");
    rig_.Advance(0.25 * absl::Seconds(pause));
  }
  EXPECT_EQ(agent_.Exchange(), "-4 due");
  EXPECT_EQ(agent_.Say(1, "leave {}"), "-4 end SHUTTING_DOWN; 1 end OK");
}

TEST_F(WorkStreamTest, MaintainSlowsDownRunsThatAreUndoneAtOnce) {
  agent_.Say(1, kMaintain);
  for (int run = 0; run < 5; ++run) {
    EXPECT_EQ(agent_.Work(), ".charge");
    rig_.Try("UpdateInstance", "name: 'a'" + Set("paid", false));
  }
  EXPECT_EQ(agent_.Work(), "");
  rig_.Advance(absl::Seconds(1));
  EXPECT_EQ(agent_.Work(), ".charge");
}

TEST_F(WorkStreamTest, AnIdleMaintainWritesNothing) {
  agent_.Say(1, kMaintain);
  agent_.Work();
  const int64_t revision = ReadHead(rig_.database(), "a").value()->revision;
  for (int run = 0; run < 5; ++run) {
    rig_.Advance(absl::Seconds(100));
    EXPECT_NE(agent_.Exchange(), "");
    agent_.Work();
  }
  EXPECT_EQ(ReadHead(rig_.database(), "a").value()->revision, revision);
}

}  // namespace
}  // namespace surefoot::server
