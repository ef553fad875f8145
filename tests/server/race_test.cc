// Updates race guards, on real threads.

#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <thread>

#include "tests/server/rig.h"
#include "tests/server/roles.h"
#include "tests/support/scratch_folder.h"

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

enum class Turn : uint8_t { kFirst, kSecond, kWhenever };

enum class Where : uint8_t { kAlone, kShared, kInFile };

class Race : public ::testing::TestWithParam<Where> {};

// Whatever the timing, the guard that let a step through had seen every update acknowledged before
// its Measure was answered; and a step that an acknowledged update made stale is never sent.
TEST_P(Race, NoStepIsDispatchedAfterAnAcknowledgedUpdateMadeItStale) {
  constexpr int kRounds = 400;
  const testing::ScratchFolder folder;
  TestStore store = GetParam() == Where::kInFile
                        ? TestStore(std::filesystem::path(folder / "store.db"))
                        : TestStore(/*shared=*/GetParam() == Where::kShared);
  Rig rig(store);
  rig.Prepare(kGate);
  rig.loops().Start();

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
    // A third of the rounds each: the rival goes first, second, or whenever its thread gets to.
    const Turn turn = static_cast<Turn>(random() % 3);
    std::atomic<bool> answered = false;
    std::thread rival([&] {
      while (turn == Turn::kSecond && !answered) std::this_thread::yield();
      const auto update = rig.Open("UpdateInstance", "name: 'a'" + Set("revoked", ticket));
      acknowledged = update->Take(/*wait=*/true) != nullptr;
    });
    while (turn == Turn::kFirst && !acknowledged) std::this_thread::yield();
    const bool stale_already = acknowledged;
    run->Write("measurement {}");
    answered = true;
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
  EXPECT_GT(refused, kRounds / 4);
  EXPECT_GT(dispatched, kRounds / 4);
}

INSTANTIATE_TEST_SUITE_P(Stores, Race,
                         ::testing::Values(Where::kAlone, Where::kShared, Where::kInFile));

}  // namespace
}  // namespace surefoot::server
