// Updates race guards, on real threads.

#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <thread>

#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

// The agent raises `ticket` before each step, and the rival raises `revoked` to match it.
constexpr char kGate[] = R"(
name: Gate
state:
  ticket: 0
  revoked: {initial: 0, external: true}
  used: 0
actions:
  - {name: pass, precondition: ticket > revoked, postcondition: used = revoked}
)";

class Race : public ::testing::TestWithParam<bool> {};

// Whatever the timing, the guard that let a step through had seen every update acknowledged before
// its Measure was answered; and a step that an acknowledged update made stale is never sent.
TEST_P(Race, NoStepIsDispatchedAfterAnAcknowledgedUpdateMadeItStale) {
  constexpr int kRounds = 400;
  TestStore store(/*shared=*/GetParam());
  Rig rig(store);
  rig.Prepare(kGate);
  std::thread loop([&] { rig.driver().loop.Run(); });

  std::mt19937_64 random(7);
  int dispatched = 0;
  int refused = 0;
  for (int ticket = 1; ticket <= kRounds; ++ticket) {
    const auto run =
        rig.Open("Think", absl::StrCat("start { instance: 'a' steps { steps { action: 'pass' } }",
                                       Set("ticket", ticket), " }"));
    const auto next = [&] {
      return static_cast<v1::ThinkResponse&>(*run->Take(/*wait=*/true)).message();
    };
    while (!next().has_measure()) continue;

    std::atomic<bool> acknowledged = false;
    std::thread rival([&] {
      const auto update = rig.Open("UpdateInstance", "name: 'a'" + Set("revoked", ticket));
      acknowledged = update->Take(/*wait=*/true) != nullptr;
    });
    // A third of the rounds each: the rival goes first, may go first, or is likely to go second.
    const int head_start = static_cast<int>(random() % 3);
    while (head_start == 0 && !acknowledged) std::this_thread::yield();
    if (head_start == 1) std::this_thread::yield();
    const bool stale_already = acknowledged;
    run->Write("measurement {}");
    const v1::ServiceMessage answer = next();
    rival.join();

    if (answer.has_run_action()) {
      ++dispatched;
      EXPECT_FALSE(stale_already) << "round " << ticket;
      // The prediction shows the value that the guard read.
      EXPECT_EQ(answer.run_action().predicted().at("used").int_value(), ticket - 1);
      run->Write(Succeeded(1));
      while (!next().has_measure()) continue;
      run->Write("measurement {}");
    } else {
      ++refused;
      EXPECT_EQ(answer.step_result().status(), v1::STEP_STATUS_PRECONDITION_STALE);
    }
    while (run->Take(/*wait=*/true) != nullptr) continue;
  }
  rig.driver().loop.Stop();
  loop.join();
  EXPECT_GT(refused, kRounds / 4);
  RecordProperty("dispatched", dispatched);
}

INSTANTIATE_TEST_SUITE_P(AloneAndShared, Race, ::testing::Bool());

}  // namespace
}  // namespace surefoot::server
