// Roles with decimals and fractions, against the exhaustive search on exact fractions.

#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/rounding.h"
#include "tests/search/example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/random_amounts.h"
#include "tests/search/seeds.h"

namespace surefoot {
namespace {

void CheckAgainst(const Exhaustive& truth, State exact, const Plan& plan) {
  for (const PlannedStep& step : plan.steps) ASSERT_TRUE(TakeStep(step.call, exact));
  unsigned kept = 0;
  for (const GoalVerdict& one : plan.goals) {
    const unsigned goal = 1U << one.goal;
    ASSERT_EQ(IsKept(one.verdict), truth.LeastCost(kept | goal).has_value());
    ASSERT_NE(one.verdict, Verdict::kLimitReached);
    if (!IsKept(one.verdict)) continue;
    EXPECT_TRUE(Holds(exact.world().role().goals[one.goal], exact));
    kept |= goal;
  }
  EXPECT_TRUE(!plan.optimal || plan.cost == truth.LeastCost(kept));
}

TEST(DecimalsTest, PlansAndProofsAgreeWithExactFractions) {
  int with_steps = 0;
  const auto seeds = Seeds(420);
  for (const uint64_t seed : seeds) {
    const TwinRoles twins = RandomAmounts(seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << twins.in_doubles);
    const Example exact(twins.in_ints);
    const Example role(twins.in_doubles);
    const Exhaustive truth(exact.state(), {}, 300);
    if (!truth.complete()) continue;
    EXPECT_EQ(Exhaustive(role.state(), {}, 300).reached().size(), truth.reached().size());
    for (const Strategy strategy : {Strategy::kAuto, Strategy::kFast}) {
      const Plan plan = role.planner().MakePlan(role.state(), {.strategy = strategy}).value();
      CheckAgainst(truth, exact.state(), plan);
      with_steps += plan.steps.size() > 1 ? 1 : 0;
    }
    ASSERT_FALSE(HasFailure());
  }
  EXPECT_GE(with_steps, std::ssize(seeds) / 4);
}

constexpr char kWallet[] = R"(
name: Wallet
state: {balance: 0.3, price: 0.1, stamps: 0}
goals: [{name: stocked, condition: stamps >= 3}]
actions:
  - {name: buy, precondition: balance >= price, postcondition: balance -= price; stamps += 1}
  - {name: empty, postcondition: balance = 0}
)";

TEST(DecimalsTest, ABalancePaysForWhatItSays) {
  EXPECT_EQ(StepsOf(Example(kWallet).Explain()), "buy, buy, buy");
  const v1::Plan short_of_it = Example(kWallet).Set("balance", Value::Double(0.29)).Explain();
  EXPECT_EQ(VerdictsOf(short_of_it), "stocked UNREACHABLE");
  EXPECT_TRUE(short_of_it.goals(0).explanation().ends_with("reached with `balance = 0.3`."));
  Example in_binary(kWallet);
  in_binary.Set("balance", Value::Double(0.3 - 0.1 - 0.1)).Set("stamps", Value::Int(2));
  EXPECT_EQ(StepsOf(in_binary.Explain()), "buy");
}

// What the service takes the balance for, if `call` was made from these values and reports it so.
double Read(const char* call, double balance, double price, double reported) {
  Example wallet(kWallet);
  wallet.Set("balance", Value::Double(balance)).Set("price", Value::Double(price));
  Changes report = {{wallet.world().FindSlot("balance").value(), Value::Double(reported)}};
  const Call step = wallet.CallOf(call);
  RoundToPrediction(step, wallet.state(), Predict(step, wallet.state()), report);
  return report[0].value.as_double();
}

TEST(DecimalsTest, AReportWithinRoundingIsReadAsItsPrediction) {
  EXPECT_EQ(Read("buy", 100, 99.9, 100 - 99.9), 0.1);
  EXPECT_EQ(Read("buy", 0.1, 0.1, 0.3 - 0.1 - 0.1 - 0.1), 0);
  EXPECT_EQ(Read("buy", 5e9 + 0.3, 5e9, 5e9 + 0.3 - 5e9), 0.3);
}

TEST(DecimalsTest, AnyOtherReportIsReadAsItIs) {
  EXPECT_EQ(Read("buy", 0.3, 0.1, 0.2000001), 0.2000001);
  EXPECT_EQ(Read("empty", 0.3, 0.1, 1e-12), 1e-12);
  EXPECT_EQ(Read("buy", 1700000000.25, 0.01, 1700000000.2401), 1700000000.2401);
  EXPECT_EQ(Read("buy", 9e15, 2, 9e15 - 1), 9e15 - 1);
  EXPECT_EQ(Read("buy", 1, 1e-11, 1), 1) << "it has not moved";
}

}  // namespace
}  // namespace surefoot
