// Goals that shift, through the server and its store.

#include <gtest/gtest.h>

#include "planner/runs/calls.h"
#include "tests/server/roles.h"
#include "tests/server/work_agent.h"

namespace surefoot::server {
namespace {

constexpr char kPost[] = R"yaml(
name: Post
types: {parcel: []}
state:
  sent[parcel]: false
  urgency[parcel]: 0
  backlog: 0
  heat: 0
  damp: {initial: 0, external: true}
invariants: [heat < 100, damp < 100]
goals:
  - {name: ship, each: {p: parcel}, condition: "sent[p]", utility: "urgency[p]"}
  - {name: tidy, when: backlog > 5, condition: backlog <= 0, priority: LOW}
actions:
  - {name: send, parameters: {p: parcel}, postcondition: "sent[p] = true"}
  - {name: file, postcondition: backlog -= 4}
)yaml";
constexpr char kServePost[] =
    "serve { concurrency: 1 roles { name: 'Post' actions: ['send', 'file'] } }";

// Answers a run's messages until it dispatches a step, and returns that; or how it ended.
std::string NextStep(Rig& rig, FakeRpc& run, std::string message) {
  while (true) {
    const std::vector<v1::ServiceMessage> answers = rig.Step(run, message);
    if (answers.empty()) return "silence";
    const v1::ServiceMessage& last = answers.back();
    if (last.has_result()) return v1::Failure_Name(last.result().failure());
    if (last.has_run_action()) return CallText(last.run_action());
    message = "measurement {}";
  }
}

std::string Succeeded(int step, const std::string& state) {
  return absl::StrCat("action_result { step: ", step, " outcome: OUTCOME_SUCCEEDED", state, " }");
}

// The parameter is whether the store is shared.
class ShiftingGoals : public ::testing::TestWithParam<bool> {
 protected:
  ShiftingGoals() {
    rig_->Prepare(kPost);
    Update("objects { key: 'parcel' value { names: ['p1', 'p2'] } }");
  }

  void Update(const std::string& more) {
    ASSERT_EQ(rig_->Try("UpdateInstance", "name: 'a' " + more), "OK");
  }

  TestStore store_{GetParam()};
  std::optional<Rig> rig_{std::in_place, store_};
};

INSTANTIATE_TEST_SUITE_P(AloneAndShared, ShiftingGoals, ::testing::Bool());

TEST_P(ShiftingGoals, AGoalThatWasSetOutForStaysActiveAfterARestart) {
  Update(Set("backlog", 7) + Set("sent[p1]", true) + Set("sent[p2]", true));
  {
    const std::shared_ptr<FakeRpc> run = rig_->Open("Think", "");
    ASSERT_EQ(NextStep(*rig_, *run, "start { instance: 'a' }"), "file");
    ASSERT_EQ(NextStep(*rig_, *run, Succeeded(1, Set("backlog", 3))), "file");
    ASSERT_EQ(NextStep(*rig_, *run, "action_result { step: 2 outcome: OUTCOME_FAILED }"),
              "FAILURE_ACTION_FAILED");
  }
  rig_.emplace(store_);
  WorkAgent worker(*rig_);
  worker.Say(1, kServePost);
  EXPECT_EQ(worker.Work(), "a.file");
  EXPECT_EQ(StatusOf(*rig_), "DONE");
  EXPECT_EQ(rig_->Get().memory_size(), 0);
  Update(Set("backlog", 5));
  EXPECT_EQ(worker.Work(), "");
  Update(Set("backlog", 6));
  EXPECT_EQ(worker.Work(), "a.file a.file");
}

TEST_P(ShiftingGoals, ANewObjectsGoalTakesOverIfItOutranksThePlan) {
  const std::shared_ptr<FakeRpc> run = rig_->Open("Think", "");
  ASSERT_EQ(NextStep(*rig_, *run, "start { instance: 'a' max_replans: 1 }"), "send(p1)");
  Update("objects { key: 'parcel' value { names: ['p3', 'p4'] } }" + Set("urgency[p4]", 1));
  EXPECT_EQ(NextStep(*rig_, *run, Succeeded(1, Set("sent[p1]", true))), "send(p4)");
  EXPECT_EQ(NextStep(*rig_, *run, Succeeded(2, Set("sent[p4]", true))), "send(p2)");
  Update("objects { key: 'parcel' value { names: 'p5' } }");
  EXPECT_EQ(NextStep(*rig_, *run, Succeeded(3, Set("sent[p2]", true))), "send(p3)");
  EXPECT_EQ(NextStep(*rig_, *run, Succeeded(4, Set("sent[p3]", true))), "FAILURE_UNSPECIFIED");
  EXPECT_EQ(StatusOf(*rig_), "READY");
}

TEST_P(ShiftingGoals, AnObjectThatComesBackUnderItsNameHasANewGoal) {
  const std::shared_ptr<FakeRpc> run = rig_->Open("Think", "");
  ASSERT_EQ(NextStep(*rig_, *run, "start { instance: 'a' }"), "send(p1)");
  ASSERT_EQ(NextStep(*rig_, *run, Succeeded(1, Set("sent[p1]", true))), "send(p2)");
  Update("remove_objects: 'p1'");
  Update("objects { key: 'parcel' value { names: 'p1' } }");
  EXPECT_EQ(NextStep(*rig_, *run, Succeeded(2, Set("sent[p2]", true))), "FAILURE_UNSPECIFIED");
  EXPECT_EQ(StatusOf(*rig_), "READY");
}

TEST_P(ShiftingGoals, MaintainTakesANeedThatKeepsComingBackForNoStorm) {
  Update(Set("sent[p1]", true) + Set("sent[p2]", true));
  WorkAgent agent(*rig_);
  agent.Say(1, "maintain { instance: 'a' }");
  agent.Work();
  for (int round = 0; round < 10; ++round) {
    Update(Set("backlog", 8));
    ASSERT_EQ(agent.Work(), ".file .file") << round;
  }
}

TEST_P(ShiftingGoals, AnInstanceIsNotDoneWhileAnInvariantIsFalse) {
  WorkAgent worker(*rig_);
  worker.Say(1, kServePost);
  Update(Set("heat", 120));
  worker.Work();
  EXPECT_EQ(StatusOf(*rig_), "STUCK");
  EXPECT_EQ(rig_->Get().status().reason(),
            "every goal holds, but the invariant `heat < 100` is false");
  Update(Set("heat", 20) + Set("damp", 120));
  worker.Work();
  EXPECT_EQ(StatusOf(*rig_), "WAITING");
  Update(Set("damp", 0));
  worker.Work();
  EXPECT_EQ(StatusOf(*rig_), "DONE");
}

}  // namespace
}  // namespace surefoot::server
