// Limits and scale, asserted in units of effort, never of time.

#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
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
    EXPECT_LE(plan.stats().expanded(), seen + 1);
  }
}

TEST(LimitsTest, AnInterruptionAtAnyPointChangesNoVerdictThatItLeaves) {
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

TEST(LimitsTest, CompilingAPlaceWithManyValuesHeedsAnInterruption) {
  std::string yaml = "name: Corridor\nstate: {at: r0}\n";
  absl::StrAppend(&yaml, "goals: [{name: there, condition: at == 'r1500'}]\nactions:\n");
  // Each write settles each test of inequality, so compiling has much to do.
  for (int i = 1; i <= 1500; ++i) {
    absl::StrAppend(&yaml, "- {name: a", i, ", precondition: at != 'r", i - 1,
                    "', postcondition: at = 'r", i, "'}\n");
  }
  int polls = 0;
  const auto interrupt = [&](int64_t) { return ++polls < 60 ? Limit::kNone : Limit::kTime; };
  const v1::Plan plan = Example(yaml).Explain({}, {.interrupt = interrupt});
  EXPECT_EQ(plan.goals(0).limit(), v1::LIMIT_TIME);
  EXPECT_EQ(plan.stats().effort(), 0) << "the search had begun";
}

// kFast always gives local search a turn.
TEST(LimitsTest, PlacesThatDependOnEachOtherOrLieFarApartArePlanned) {
  const v1::Plan plan = Example(R"(
name: Table
state: {x: 0, y: 0, wear: 0, done: 0}
goals: [{name: done, condition: done * done >= 900 && wear >= 1}]
actions:
  - {name: left, precondition: x != 0, postcondition: "x = 0; wear = y == 0 ? 1 : y == 1 ? 2 : 3"}
  - {name: right, precondition: x == 0, postcondition: "x = 5000000; wear = y == 0 ? 3 : y == 1 ? 2 : 1"}
  - {name: down, postcondition: "y = 0; wear = x == 0 ? 1 : x == 1 ? 2 : 3"}
  - {name: up, postcondition: "y = 10; wear = x == 0 ? 3 : x == 1 ? 2 : 1"}
  - {name: never, precondition: y == 5, postcondition: done += 9}
  - {name: work, precondition: x == 5000000 && y == 10, postcondition: done += 1}
)")
                            .Explain({.strategy = Strategy::kFast}, {.memory_bytes = 4 << 20});
  EXPECT_EQ(VerdictsOf(plan), "done PLANNED");
  EXPECT_EQ(plan.cost(), 32);
}

TEST(ScaleTest, FastFollowsAnAmountThatItselfChanges) {
  const v1::Plan plan = Example(R"(
name: Boat
state: {x: 0, y: 0, speed: 0}
goals: [{name: there, condition: x >= 900 && y <= -900 && speed == 0}]
actions:
  - {name: faster, precondition: speed < 3, postcondition: speed += 1}
  - {name: slower, precondition: speed > 0, postcondition: speed -= 1}
  - {name: east, postcondition: x += speed}
  - {name: west, postcondition: x -= speed}
  - {name: north, postcondition: y += speed}
  - {name: south, postcondition: y -= speed}
)")
                            .Explain({.strategy = Strategy::kFast});
  EXPECT_EQ(VerdictsOf(plan), "there PLANNED");
  EXPECT_LT(plan.stats().expanded(), 10'000);
}

TEST(ScaleTest, EffortFollowsWhatMatters) {
  EXPECT_EQ(Example(Sprawl(2000)).Explain().stats().effort(),
            Example(Sprawl(1)).Explain().stats().effort());
}

TEST(ScaleTest, ALongChainTakesLinearEffort) {
  std::string state = "state: {b0: true";
  std::string actions = "actions:\n";
  for (int i = 1; i <= 2000; ++i) {
    absl::StrAppend(&state, ", b", i, ": false");
    absl::StrAppend(&actions, "- {name: a", i, ", precondition: b", i - 1, ", postcondition: b", i,
                    " = true}\n");
  }
  const v1::Plan plan =
      Example("name: Chain\ngoals: [{name: g, condition: b2000}]\n" + state + "}\n" + actions)
          .Explain();
  EXPECT_EQ(plan.steps_size(), 2000);
  EXPECT_TRUE(plan.optimal());
  EXPECT_LT(plan.stats().effort(), 3'000'000);
}

// Each room leads to the next. A chute skips many, but only the first time that it is used.
TEST(ScaleTest, AVariableOfManyValuesHasOneAtATime) {
  for (const std::string extra :
       {"", "  - {name: note, precondition: at == 5, postcondition: noted = at}\n"}) {
    std::string yaml = R"(
name: Corridor
state: {at: 0, chute: true, noted: 0}
goals:
  - {name: far, condition: at == 700 && at != 3 && noted != 6}
  - {name: near, condition: at == 699, priority: LOW}
actions:
  - {name: back, precondition: at == 690, postcondition: at = 10}
  - {name: slide, precondition: at == 10, postcondition: "at = 690 if chute, chute = false"}
)";
    for (int room = 0; room < 700; ++room) {
      absl::StrAppend(&yaml, "  - {name: leave", room, ", precondition: at == ", room,
                      ", postcondition: at = ", room + 1, "}\n");
    }
    Example role(yaml + extra);
    const v1::Plan plan = role.Explain();
    EXPECT_EQ(VerdictsOf(plan), "far PLANNED, near CONFLICT");
    EXPECT_EQ(plan.cost(), 21);
    EXPECT_EQ(role.Set("chute", Value::Bool(false)).Explain().cost(), 700);
  }
}

// Fetching the items one at a time takes 236 steps.
TEST(ScaleTest, FastDoesNotJuggleWhatItShouldDeliver) {
  const v1::Plan plan = Example(Warehouse(40, 20)).Explain({.strategy = Strategy::kFast});
  EXPECT_EQ(VerdictsOf(plan), "done PLANNED");
  EXPECT_LT(plan.cost(), 350);
}

TEST(ScaleTest, NestedConditionalsDoNotDoubleAtEachLevel) {
  std::string condition = "a";
  for (int depth = 0; depth < 60; ++depth) condition = absl::StrCat("(", condition, " ? b : c)");
  const Example role(R"(
name: Nested
state: {a: false, b: true, c: false}
goals: [{name: a, condition: a}]
actions: [{name: set, postcondition: a = true}]
)");
  EXPECT_EQ(StepsOf(role.Explain({.goals = role.Goals({condition})})), "set");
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
