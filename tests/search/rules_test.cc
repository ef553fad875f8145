// Ranking, keeping, order and upkeep, by example. tests/cases has more.

#include "gtest/gtest.h"
#include "tests/search/example.h"
#include "tests/search/generated_roles.h"

namespace surefoot {
namespace {

TEST(UpkeepTest, GoesFirstForTheHigherGoalAndIsMarked) {
  const v1::Plan plan = Example(kSoldier).Explain();
  EXPECT_EQ(StepsOf(plan), "heal, reload");
  EXPECT_EQ(VerdictsOf(plan), "survive ALREADY_HOLDS, armed PLANNED");
  EXPECT_TRUE(plan.steps(0).upkeep());
  EXPECT_FALSE(plan.steps(1).upkeep());
  EXPECT_EQ(plan.cost(), 2);
  EXPECT_TRUE(plan.optimal());
}

TEST(UpkeepTest, RespectsItsThresholdAndExclusions) {
  Example soldier(kSoldier);
  EXPECT_EQ(StepsOf(soldier.Explain({.excluded = {soldier.CallOf("heal")}})), "reload");
  EXPECT_EQ(StepsOf(soldier.Set("health", Value::Int(51)).Explain()), "reload");
}

constexpr char kCyclist[] = R"(
name: Cyclist
state: {heat: 40, there: false, careful: false}
goals:
  - {name: there, condition: there, priority: HIGH}
  - {name: cool, condition: 90 > heat}
actions:
  - {name: stoke, precondition: heat > 30, postcondition: heat += 5, fulfills: [cool]}
  - {name: rest, precondition: heat >= 40, postcondition: heat -= 20, fulfills: [cool]}
  - {name: ride, precondition: not careful, postcondition: there = true}
  - {name: coast, precondition: careful, postcondition: "there = true, heat -= 1"}
)";

TEST(UpkeepTest, GoesLastForALowerGoalAndOnlyAwayFromTheBound) {
  EXPECT_EQ(StepsOf(Example(kCyclist).Explain()), "ride, rest");
}

TEST(UpkeepTest, IsDroppedIfItWouldNotReplay) {
  EXPECT_EQ(StepsOf(Example(kCyclist).Set("careful", Value::Bool(true)).Explain()), "coast");
}

TEST(OrderTest, HigherGoalsFirstThenAsDeclared) {
  const Example chores(R"(
name: Chores
state: {swept: false, dusted: false, wood: false, fire: false}
goals:
  - {name: tidy, condition: swept && dusted, priority: LOW}
  - {name: warm, condition: fire, priority: HIGH}
actions:
  - {name: dust, postcondition: dusted = true, cost: 9}
  - {name: sweep, postcondition: swept = true}
  - {name: light, precondition: wood, postcondition: fire = true}
  - {name: chop, postcondition: wood = true, cost: 5}
)");
  for (const Strategy strategy :
       {Strategy::kAuto, Strategy::kOptimal, Strategy::kFast, Strategy::kBackwardChaining}) {
    EXPECT_EQ(StepsOf(chores.Explain({.strategy = strategy})), "chop, light, dust, sweep");
  }
}

TEST(KeepTest, ARequestsGoalsReplaceTheRoles) {
  const Example soldier(kSoldier);
  const v1::Plan plan = soldier.Explain({.goals = soldier.Goals({"health == 100", "ammo < 0"})});
  EXPECT_EQ(StepsOf(plan), "heal");
  EXPECT_EQ(VerdictsOf(plan), "g1 PLANNED, g2 UNREACHABLE");
}

TEST(KeepTest, UndecidedGoalsCostUnrelatedLowerOnesNothing) {
  const Example role(R"(
name: Burglar
state: {key: true, door: false, chest: false, n: 0}
actions:
  - {name: useKey, precondition: key, postcondition: "door = true, key = false"}
  - {name: pick, postcondition: door = true, cost: 2}
  - {name: open, precondition: key, postcondition: "chest = true, key = false"}
  - {name: up, postcondition: n += 2}
goals: [{name: door, condition: door}]
)");
  std::vector<std::string> goals(22, "n % 2 == 1");
  goals.front() = "door";
  goals.back() = "chest";
  const v1::Plan plan = role.Explain({.effort = 3'000'000, .goals = role.Goals(goals)});
  EXPECT_EQ(StepsOf(plan), "pick, open");
  EXPECT_FALSE(plan.optimal());
}

TEST(NumbersTest, AnIntDoesNotCancelAmongDoubles) {
  const Example role(R"(
name: Rounding
state: {n: 10, a: false, b: false}
goals: [{name: a, condition: a}, {name: b, condition: b}]
actions:
  - {name: a, precondition: n + 0.1 + 0.2 <= n + 0.3, postcondition: a = true}
  - {name: b, precondition: n * 1.0 > n, postcondition: b = true}
)");
  EXPECT_EQ(VerdictsOf(role.Explain()), "a PLANNED, b UNREACHABLE");
}

TEST(NumbersTest, TrueWinsOverFalseUnderAConditionThatAlwaysHolds) {
  const Example role(R"(
name: Lamp
state: {n: 4, lit: true}
goals: [{name: dark, condition: not lit}]
actions: [{name: flick, postcondition: lit = true if n <= n; lit = false if true}]
)");
  EXPECT_EQ(VerdictsOf(role.Explain()), "dark UNREACHABLE");
}

TEST(NumbersTest, HugeCostsProveNothingFalse) {
  const Example role(R"(
name: Dear
state: {n: 0, done: false, m: 0}
goals: [{name: done, condition: done}]
actions:
  - {name: begin, precondition: n < 1, postcondition: n += 1, cost: 1e15}
  - {name: dear, precondition: n > 0, postcondition: done = true, cost: 9}
  - {name: cheap, precondition: n > 0, postcondition: done = true}
  - {name: vast, precondition: m < 2, postcondition: m += 1, cost: 1e308}
)");
  EXPECT_EQ(StepsOf(role.Explain()), "begin, cheap");
  EXPECT_EQ(StepsOf(role.Explain({.goals = role.Goals({"m == 2"})})), "vast, vast");
}

TEST(StrategyTest, BackwardChainingAdmitsThatItMissedAPlan) {
  // The way out is to wait, for which no unmet condition calls: it only keeps `fresh` true.
  const Example role(R"(
name: Indirect
state: {done: false, fresh: true, rested: false}
goals: [{name: both, condition: done && fresh}]
actions:
  - {name: work, postcondition: "done = true; fresh = false if not rested"}
  - {name: wait, postcondition: rested = true}
)");
  const v1::Plan missed = role.Explain({.strategy = Strategy::kBackwardChaining});
  EXPECT_EQ(VerdictsOf(missed), "both LIMIT_REACHED");
  EXPECT_EQ(missed.goals(0).limit(), v1::LIMIT_STRATEGY);
  EXPECT_EQ(StepsOf(role.Explain()), "wait, work");
}

TEST(StrategyTest, HeuristicsCountRepetitions) {
  const Example role(R"(
name: Saver
state: {gold: 0}
goals: [{name: rich, condition: gold >= 3000}]
actions:
  - {name: beg, postcondition: gold += 1}
  - {name: work, postcondition: gold += 3, cost: 2}
)");
  for (const Strategy strategy : {Strategy::kAuto, Strategy::kFast}) {
    const v1::Plan plan = role.Explain({.strategy = strategy});
    EXPECT_EQ(VerdictsOf(plan), "rich PLANNED");
    EXPECT_LT(plan.stats().expanded(), 3000);
  }
  EXPECT_EQ(role.Explain().cost(), 2000);
}

}  // namespace
}  // namespace surefoot
