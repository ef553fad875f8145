#include "server/runs/maintain_pacer.h"

#include <gtest/gtest.h>

namespace surefoot::server {
namespace {

TEST(MaintainPacer, PausesAfterASecondBrokenGoalUnlessALongBodyWasStopped) {
  MaintainPacer pacer = MaintainPacer::Create({}).value();
  const auto pause_after = [&](absl::Duration length, bool stopped_body) {
    const MaintainedRun run = {.end = length,
                               .has_result = true,
                               .failure = v1::FAILURE_GOAL_BROKEN,
                               .stopped_body = stopped_body,
                               .calls = {1}};
    return pacer.After(run, /*chance=*/0).length;
  };
  EXPECT_EQ(pause_after(absl::Seconds(5), true), absl::ZeroDuration());
  EXPECT_EQ(pause_after(absl::Seconds(5), true), absl::ZeroDuration());
  EXPECT_EQ(pause_after(absl::Milliseconds(5), true), absl::Seconds(1));
  EXPECT_EQ(pause_after(absl::Seconds(5), false), absl::Seconds(2));
}

}  // namespace
}  // namespace surefoot::server
