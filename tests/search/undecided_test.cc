// What an undecided goal holds back, and what it does not.

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/search/example.h"

namespace surefoot {
namespace {

// `odd` can be neither reached nor disproven. Its action needs `needs`, and `errand` is lower.
v1::Plan PlanBesideOdd(const std::string& state, const std::string& needs,
                       const std::string& actions) {
  const Example role(absl::StrCat(R"(
name: Undecided
types: {place: [office, home, island]}
state: {n: 0, done: false, )",
                                  state, R"(}
goals:
  - {name: odd, condition: n % 2 == 1, priority: HIGH}
  - {name: errand, condition: done}
actions:
  - {name: count, precondition: ")",
                                  needs, R"(", postcondition: n += 2}
)",
                                  actions));
  return role.Explain({.effort = 300'000});
}

TEST(UndecidedTest, HoldsBackAStepThatUsesUpWhatItNeeds) {
  const v1::Plan plan = PlanBesideOdd("key: true", "key", R"(
  - {name: sell, precondition: key, postcondition: "done = true, key = false"})");
  EXPECT_EQ(VerdictsOf(plan), "odd LIMIT_REACHED, errand LIMIT_REACHED");
  EXPECT_EQ(plan.goals(1).explanation(),
            "It would use up something that a higher goal may need, which is still undecided.");
  EXPECT_EQ(StepsOf(plan), "");
  EXPECT_FALSE(plan.optimal());
}

TEST(UndecidedTest, ADearerStepThatUsesNothingUpIsTaken) {
  const v1::Plan plan = PlanBesideOdd("coins: 3", "coins >= 1", R"(
  - {name: buy, precondition: coins >= 1, postcondition: "done = true, coins -= 1"}
  - {name: make, postcondition: done = true, cost: 9})");
  EXPECT_EQ(StepsOf(plan), "make");
  EXPECT_FALSE(plan.optimal());
}

TEST(UndecidedTest, TheAgentMayGoWhereItCanComeBackFrom) {
  const std::string state = "at: {type: place, initial: office}";
  const std::string moves = R"(
  - {name: go, parameters: {to: place}, precondition: at != island, postcondition: at = to})";
  const auto errand_at = [&](const char* place) {
    return absl::StrCat(moves, "\n  - {name: nap, precondition: at == ", place,
                        ", postcondition: done = true}");
  };
  EXPECT_EQ(StepsOf(PlanBesideOdd(state, "at == office", errand_at("home"))), "go home, nap");
  EXPECT_EQ(StepsOf(PlanBesideOdd(state, "at == office", errand_at("island"))), "");
}

TEST(UndecidedTest, AnAmountMayBeSpentOnlyIfGettingItBackUsesNothingUp) {
  const std::string burn = R"(
  - {name: burn, precondition: fuel >= 1, postcondition: 'done = true, fuel = max(0, fuel - 1)'})";
  const auto plan_with = [&](const char* refill) {
    return StepsOf(PlanBesideOdd("fuel: 2, coins: 1", "fuel >= 1", burn + refill));
  };
  EXPECT_EQ(plan_with(""), "");
  EXPECT_EQ(plan_with("\n  - {name: fill, postcondition: 'fuel = min(9, fuel + 3)'}"), "burn");
  EXPECT_EQ(plan_with("\n  - {name: fill, precondition: coins >= 1,"
                      " postcondition: 'fuel += 3, coins -= 1'}"),
            "");
}

TEST(UndecidedTest, AStepThatOnlyHelpsItIsFree) {
  const v1::Plan plan = PlanBesideOdd("key: false", "key", R"(
  - {name: fetch, precondition: not key, postcondition: key = true}
  - {name: show, precondition: key, postcondition: done = true})");
  EXPECT_EQ(StepsOf(plan), "fetch, show");
}

TEST(UndecidedTest, AnEmptyPlanForItAloneIsNotOptimal) {
  const Example role(R"(
name: Odd
state: {n: 0}
goals: [{name: odd, condition: n % 2 == 1}]
actions: [{name: count, postcondition: n += 2}]
)");
  const v1::Plan plan = role.Explain({.effort = 100'000});
  EXPECT_EQ(VerdictsOf(plan), "odd LIMIT_REACHED");
  EXPECT_FALSE(plan.optimal());
}

}  // namespace
}  // namespace surefoot
