// Limits and scale, asserted in units of effort, never of time.

#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "tests/search/example.h"
#include "tests/search/generated_roles.h"

namespace surefoot {
namespace {

constexpr Strategy kEveryStrategy[] = {Strategy::kAuto, Strategy::kOptimal, Strategy::kFast,
                                       Strategy::kBackwardChaining};

// Every strategy can go on for ever: `n` and `m` chase each other upward.
constexpr char kChase[] = R"(
name: Chase
state: {n: 0, m: 0}
goals: [{name: apart, condition: n >= m + 2}]
actions:
  - {name: both, postcondition: "n += 1, m = n + 1"}
)";

TEST(LimitsTest, EffortEndsEveryStrategy) {
  for (const Strategy strategy : kEveryStrategy) {
    const v1::Plan plan = Example(kChase).Explain({.strategy = strategy, .effort = 300'000});
    EXPECT_EQ(VerdictsOf(plan), "apart LIMIT_REACHED");
    EXPECT_EQ(plan.goals(0).limit(), v1::LIMIT_EFFORT);
    EXPECT_NEAR(plan.stats().effort(), 300'000, 3'000);
  }
}

TEST(LimitsTest, MemoryEndsEveryStrategy) {
  for (const Strategy strategy : kEveryStrategy) {
    const v1::Plan plan =
        Example(kChase).Explain({.strategy = strategy}, {.memory_bytes = 100'000});
    EXPECT_EQ(plan.goals(0).limit(), v1::LIMIT_MEMORY);
  }
}

TEST(LimitsTest, AnInterruptionEndsEveryStrategyAtOnce) {
  for (const Strategy strategy : kEveryStrategy) {
    int64_t seen = 0;
    const auto interrupt = [&](int64_t expanded) {
      seen = expanded;
      return expanded > 2000 ? Limit::kCancelled : Limit::kNone;
    };
    const v1::Plan plan = Example(kChase).Explain({.strategy = strategy}, {.interrupt = interrupt});
    EXPECT_EQ(plan.goals(0).limit(), v1::LIMIT_CANCELLED);
    EXPECT_EQ(plan.stats().expanded(), seen);
  }
}

TEST(LimitsTest, AnInterruptionAtAnyPointLeavesAValidPlanAndNoFalseProof) {
  const std::string yaml = Rivals(40, 1);
  const v1::Plan whole = Example(yaml).Explain();
  for (int polls = 0; polls < 12; ++polls) {
    int left = polls;
    const auto interrupt = [&](int64_t) { return left-- > 0 ? Limit::kNone : Limit::kTime; };
    const v1::Plan plan = Example(yaml).Explain({}, {.interrupt = interrupt});
    for (int goal = 0; goal < plan.goals_size(); ++goal) {
      if (plan.goals(goal).limit() == v1::LIMIT_TIME) continue;
      EXPECT_EQ(plan.goals(goal).verdict(), whole.goals(goal).verdict());
    }
  }
}

TEST(LimitsTest, TheEndlessCounterStopsAtTheDefaultEffort) {
  const v1::Plan plan = Example(kEndlessCounter).Explain();
  EXPECT_EQ(VerdictsOf(plan), "odd LIMIT_REACHED");
  EXPECT_LT(plan.stats().effort(), 40'000'000);
}

TEST(ScaleTest, EffortFollowsWhatMatters) {
  EXPECT_EQ(Example(Sprawl(2000)).Explain().stats().effort(),
            Example(Sprawl(1)).Explain().stats().effort());
}

TEST(ScaleTest, CompetingGoalsAreAllDecided) {
  for (const int goals : {10, 30}) {
    const v1::Plan plan = Example(Rivals(goals, 2)).Explain();
    EXPECT_THAT(VerdictsOf(plan), ::testing::HasSubstr("CONFLICT"));
    EXPECT_THAT(VerdictsOf(plan), ::testing::Not(::testing::HasSubstr("LIMIT_REACHED")));
    EXPECT_TRUE(plan.optimal());
  }
}

TEST(ScaleTest, ThreadsShareAPlannerAndGetEqualPlans) {
  const std::string yaml = Rivals(8, 3);
  const std::string expected = Example(yaml).Explain().DebugString();
  const Example shared(yaml);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 3; ++i) EXPECT_EQ(shared.Explain().DebugString(), expected);
    });
  }
}

}  // namespace
}  // namespace surefoot
