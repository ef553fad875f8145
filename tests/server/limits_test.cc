#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "planner/runs/start.h"
#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

TEST(Limits, OpenRuns) {
  TestStore store;
  Rig rig(store, {.max_runs = 1});
  rig.Prepare(kShop);
  const auto first = rig.Open("Think", kStartA);
  EXPECT_EQ(rig.Try("Think", "start { instance: 'b' }"), "OVERLOADED");
  first->Cancel();
  rig.RunUntilIdle();
  EXPECT_EQ(rig.Try("Think", "start { instance: 'a' steps {} }"), "OK");
}

TEST(Limits, StepsAndOutput) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kShop);
  std::string steps;
  for (int i = 0; i <= kMaxExplicitSteps; ++i) steps += "steps { action: 'visit' }";
  EXPECT_EQ(rig.Try("Think", "start { instance: 'a' steps { " + steps + " } }"), "LIMIT_EXCEEDED");

  const auto run = rig.Open("ExecuteViaHandle", kStartA);
  rig.Step(*run);
  rig.Step(*run, Succeeded(1, " output: '" + std::string(kMaxOutputBytes + 1, 'x') + "'"));
  EXPECT_EQ(ReasonOf(run->status()), "LIMIT_EXCEEDED");
}

TEST(Limits, ARunOfStaleStepsLetsOthersIn) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kShop);
  ASSERT_EQ(rig.Try("UpdateInstance", "name: 'a'" + Set("approved", false)), "OK");
  std::string steps;
  for (int i = 0; i < 500; ++i) steps += "steps { action: 'charge' }";
  const auto run = rig.Open("ExecuteViaHandle", "start { instance: 'a' steps { " + steps + " } }");
  for (int messages = 0; messages < 3; rig.RunRound()) {
    messages += run->Take() ? 1 : 0;
  }
  EXPECT_EQ(ReasonOf(run->status()), "(open)");
  EXPECT_EQ(rig.Step(*run).back().result().steps_size(), 500);
}

TEST(Limits, AnAgentThatStopsReadingBetweenStepsLosesItsInstance) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kShop);
  ASSERT_EQ(rig.Try("UpdateInstance", "name: 'a'" + Set("approved", false)), "OK");
  const auto run = rig.Open(
      "ExecuteViaHandle",
      "start { instance: 'a' steps { steps { action: 'charge' } steps { action: 'visit' } } }");
  while (!run->Take()) rig.RunRound();
  run->Pause(true);
  rig.RunUntilIdle();
  ASSERT_NE(rig.Get().run_id(), "");
  rig.Advance(absl::Seconds(31));
  EXPECT_EQ(rig.Step(*run).back().result().failure(), v1::FAILURE_TIMED_OUT);
  EXPECT_EQ(rig.Get().run_id(), "");
}

TEST(Limits, GetRunFitsAMessageAndKeepsTheDoubt) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kShop);
  std::string steps;
  for (int i = 0; i < 81; ++i) steps += "steps { action: 'visit' }";
  const auto run = rig.Open("ExecuteViaHandle", "start { instance: 'a' steps { " + steps + " } }");
  const std::string id = "run_id: '" + rig.Step(*run).front().started().run_id() + "'";
  for (int step = 1; step <= 80; ++step) {
    rig.Step(*run, Succeeded(step, " output: '" + std::string(kMaxOutputBytes, 'x') + "'"));
  }
  ASSERT_EQ(rig.Try("CancelRun", id), "OK");
  const v1::Run stored = rig.Call<v1::GetRunResponse>("GetRun", id)->run();
  EXPECT_LT(stored.ByteSizeLong(), 4 << 20);
  ASSERT_EQ(stored.steps_size(), 81);
  EXPECT_NE(stored.steps(80).idempotency_key(), "");
}

TEST(Limits, ARunThatIsToldToRetryDoesNotUseUpItsRequestId) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kEndless);
  const auto run = rig.Open(
      "Think", absl::StrCat("start { instance: 'a' request_id: 'r' ", kEndlessOptions, " }"));
  while (!run->Take()) rig.RunRound();
  rig.backend().Drain([] {});
  rig.RunUntilIdle();
  ASSERT_EQ(ReasonOf(run->status()), "SHUTTING_DOWN");

  Rig next(store);
  const auto retry = next.Open("Think", "start { instance: 'a' request_id: 'r' steps {} }");
  EXPECT_TRUE(next.Step(*retry).back().result().success());
}

TEST(Limits, DoubtsThatBlockNothingAreForgottenInTime) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(
      "{name: R, state: {n: 0}, actions: [{name: again, postcondition: n = 1, idempotent: true}, "
      "{name: once, postcondition: n = 2}]}");
  for (const std::string action : {"again", "once"}) {
    const auto run =
        rig.Open("Think", "start { instance: 'a' steps { steps { action: '" + action + "' } } }");
    rig.Step(*run);
    run->Cancel();
    rig.Advance(absl::Seconds(2));
  }
  ASSERT_EQ(rig.Get().doubts_size(), 2);
  Database& database = rig.database();
  database.Begin(Database::Lock::kShared);
  database.Execute("UPDATE doubts SET since = 1");
  ASSERT_EQ(database.Commit(), absl::OkStatus());
  rig.Advance(absl::Seconds(2));
  ASSERT_EQ(rig.Get().doubts_size(), 1);
  EXPECT_EQ(rig.Get().doubts(0).action(), "once");
}

TEST(Limits, AnAgentThatDoesNotReadIsNotRead) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kShop);
  const auto run = rig.Open("ExecuteViaHandle", kStartA);
  rig.Step(*run);
  run->Pause(true);
  EXPECT_THAT(rig.Step(*run, Succeeded(1)), ::testing::IsEmpty());
  run->Pause(false);
  EXPECT_TRUE(rig.Step(*run).back().has_result());
}

TEST(Limits, ASearchEndsAtItsTimeLimit) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kEndless);
  const auto plan = rig.Call<v1::PlanResponse>(
      "Plan", "instance: 'a' options { effort: 1000000000000 time_limit { nanos: 20000000 } }");
  EXPECT_EQ(plan->summary().goals(0).limit(), v1::LIMIT_TIME);
}

TEST(Limits, HardSearchesWaitOnlyForEachOther) {
  TestStore store;
  Rig rig(store, {.max_queued_searches = 2, .search_threads = 1});
  rig.Prepare(kEndless);
  ASSERT_EQ(rig.PutRole(kShop), "OK");
  rig.loops().Start();

  std::vector<std::shared_ptr<FakeRpc>> hard(8);
  for (auto& call : hard) {
    call = rig.Open("Plan", absl::StrCat("role_name: 'Endless' ", kEndlessOptions));
  }
  EXPECT_NE(rig.Open("Plan", "role_name: 'Shop'")->Take(/*wait=*/true), nullptr);
  // One is running, or about to, and two wait.
  const auto count = [&](const char* reason) {
    return std::ranges::count_if(
        hard, [&](const auto& call) { return ReasonOf(call->status()) == reason; });
  };
  EXPECT_GE(count("OVERLOADED"), 5);
  EXPECT_GE(count("(open)"), 2);

  for (const auto& call : hard) call->Cancel();
}

TEST(Limits, MetricLabelsStayBounded) {
  prometheus::Registry registry;
  Metrics metrics(registry);
  v1::StepResult step;
  for (size_t i = 0; i < 2 * Metrics::kMaxLabelledActions; ++i) {
    step.set_action(absl::StrCat("action", i));
    metrics.CountStep("Role", step);
  }
  const auto families = registry.Collect();
  const auto steps =
      std::ranges::find(families, "surefoot_steps_total", &prometheus::MetricFamily::name);
  ASSERT_NE(steps, families.end());
  EXPECT_EQ(steps->metric.size(), Metrics::kMaxLabelledActions + 1);
}

}  // namespace
}  // namespace surefoot::server
