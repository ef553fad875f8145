#include <gtest/gtest.h>

#include <random>

#include "tests/runs/random_run.h"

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

}  // namespace
}  // namespace surefoot::testing
