#include <gtest/gtest.h>

#include <iostream>
#include <map>
#include <random>

#include "tests/runs/random_run.h"
#include "tests/runs/unruly_world.h"
#include "tests/search/seeds.h"

namespace surefoot::testing {
namespace {

TEST(RunProperty, NoBodyIsDispatchedOnAFalseGuard) {
  constexpr int kRuns = 5'000;
  RandomRunReport total;
  for (int seed = 0; seed < kRuns; ++seed) {
    std::mt19937_64 random(seed);
    const RandomRunReport report =
        PlayRandomRun([&](int n) { return static_cast<int>(random() % n); });
    ASSERT_EQ(report.broken_promise, "") << "seed " << seed;
    total.dispatched += report.dispatched;
    total.refused += report.refused;
    total.doubted += report.doubted;
  }
  // The runs must have reached the cases that matter.
  EXPECT_GT(total.dispatched, kRuns);
  EXPECT_GT(total.refused, kRuns / 2);
  EXPECT_GT(total.doubted, kRuns / 10);
}

TEST(RunProperty, NeitherBodiesThatMisbehaveNorSensorsThatLagBreakAPromise) {
  int histories = 0;
  UnrulyReport total;
  for (const uint64_t seed : Seeds(200)) {
    std::mt19937_64 random(seed);
    const UnrulyReport report =
        PlayUnrulyWorld([&](int n) { return static_cast<int>(random() % n); });
    ASSERT_EQ(report.broken_promise, "") << "seed " << seed << "\n" << report.history;
    ++histories;
    total.bodies += report.bodies;
    total.alarms += report.alarms;
    total.restorations += report.restorations;
    total.suspensions += report.suspensions;
    total.dropped_keys += report.dropped_keys;
    total.held_by_lag += report.held_by_lag;
  }
  // The histories must have reached the cases that matter.
  const std::map<std::string, int> counts = {{"alarms", total.alarms},
                                             {"bodies", total.bodies},
                                             {"dropped_keys", total.dropped_keys},
                                             {"held_by_lag", total.held_by_lag},
                                             {"restorations", total.restorations},
                                             {"suspensions", total.suspensions}};
  std::cout << "histories=" << histories;
  for (const auto& [name, count] : counts) {
    std::cout << " " << name << "=" << count;
    EXPECT_GE(count, histories / 100) << name;
  }
  std::cout << "\n";
}

}  // namespace
}  // namespace surefoot::testing
