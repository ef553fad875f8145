#include "planner/runs/history.h"

#include <gtest/gtest.h>

#include "planner/runs/start.h"

namespace surefoot {
namespace {

TEST(Clipped, CutsBetweenCharacters) {
  EXPECT_EQ(Clipped("café", 5), "café");
  EXPECT_EQ(Clipped("café", 4), "caf…");
  EXPECT_EQ(Clipped("日本", 2), "…");
}

TEST(ResultRows, FitOneMessageHoweverLargeTheOutputs) {
  v1::StepResult row;
  row.set_action("fetch");
  row.set_status(v1::STEP_STATUS_EXECUTED);
  row.set_output(std::string(kMaxOutputBytes, 'x'));
  ResultRows rows(v1::RUN_MODE_THINK);
  for (int i = 0; i < 200; ++i) rows.Add(row);

  v1::RunResult result;
  rows.WriteTo(result);
  ASSERT_EQ(result.steps_size(), 200);
  EXPECT_EQ(result.steps(0).output(), row.output());
  EXPECT_EQ(result.steps(199).action(), "fetch");
  EXPECT_LT(result.ByteSizeLong(), 2 << 20);
}

}  // namespace
}  // namespace surefoot
