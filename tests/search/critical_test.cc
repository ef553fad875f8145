// Plans in two parts, by example and against the exhaustive search.

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/random_role.h"
#include "tests/search/seeds.h"

namespace surefoot {
namespace {

constexpr char kWoodcutter[] = R"(
name: Woodcutter
types: {place: [home, forest]}
state: {at: {type: place, initial: forest}, wolf: true, wood: 0, torches: 1, explored: true}
goals:
  - {name: safe, condition: not wolf, priority: CRITICAL}
  - {name: work, condition: wood >= 1, priority: LOW}
  - {name: explored, condition: explored, priority: LOW}
actions:
  - {name: go, parameters: {to: place}, precondition: at != to, postcondition: at = to, cost: 5}
  - {name: gather, precondition: at == forest, postcondition: wood += 1}
  - {name: hide, precondition: at == home, postcondition: wolf = false}
  - {name: wave, precondition: torches > 0, postcondition: wolf = false; torches -= 1, cost: 2}
  - {name: explore, precondition: torches > 0, postcondition: explored = true; torches -= 1}
)";

TEST(CriticalTest, NoErrandComesFirst) {
  const v1::Plan plan = Example(kWoodcutter).Set("torches", Value::Int(0)).Explain();
  EXPECT_EQ(StepsOf(plan), "go home, hide, go forest, gather");
  EXPECT_TRUE(plan.optimal());
}

TEST(CriticalTest, AGoalThatTheQuickestWayRulesOutIsAConflict) {
  Example woodcutter(kWoodcutter);
  const v1::Plan plan = woodcutter.Set("explored", Value::Bool(false)).Explain();
  EXPECT_EQ(StepsOf(plan), "wave, gather");
  EXPECT_EQ(VerdictsOf(plan), "safe PLANNED, work PLANNED, explored CONFLICT");
  EXPECT_EQ(plan.goals(2).explanation(),
            "The steps for critical goals come first, and after them no plan makes it true "
            "together with the higher goal `safe`.");
  EXPECT_EQ(VerdictsOf(woodcutter.Set("torches", Value::Int(0)).Explain()),
            "safe PLANNED, work PLANNED, explored UNREACHABLE");
}

constexpr size_t kMostStates = 200;

class TwoPartChecker {
 public:
  TwoPartChecker(const State& start, const Exhaustive& truth, const Plan& plan)
      : start_(start), goals_(start.world().role().goals), truth_(truth), plan_(plan) {
    for (const GoalVerdict& one : plan.goals) {
      if (!IsKept(one.verdict)) continue;
      kept_ |= 1U << one.goal;
      if (goals_[one.goal].priority == Priority::kCritical) critical_ |= 1U << one.goal;
    }
  }

  // Returns whether the plan has two parts with steps in each.
  bool Check() const {
    State state = start_;
    double cost = 0;
    size_t next = 0;
    for (; (Holding(state) & critical_) != critical_; ++next) {
      cost += TakeStep(plan_.steps.at(next).call, state).value();
    }
    EXPECT_NEAR(cost, truth_.LeastCost(critical_).value(), 1e-9);
    const bool has_both = next > 0 && next < plan_.steps.size();
    const Exhaustive onward(state, {}, kMostStates);
    CheckVerdicts(onward);
    double rest = 0;
    for (; next < plan_.steps.size(); ++next)
      rest += TakeStep(plan_.steps[next].call, state).value();
    EXPECT_EQ(Holding(state) & kept_, kept_);
    EXPECT_NEAR(rest, onward.LeastCost(kept_).value(), 1e-9);
    EXPECT_TRUE(plan_.optimal);
    return has_both;
  }

 private:
  unsigned Holding(const State& state) const {
    unsigned holding = 0;
    for (size_t goal = 0; goal < goals_.size(); ++goal) {
      if (Holds(goals_[goal], state)) holding |= 1U << goal;
    }
    return holding;
  }

  void CheckVerdicts(const Exhaustive& onward) const {
    unsigned higher = 0;
    for (const GoalVerdict& one : plan_.goals) {
      SCOPED_TRACE(goals_[one.goal].name);
      const unsigned bit = 1U << one.goal;
      if (IsKept(one.verdict)) higher |= bit;
      if (IsKept(one.verdict) || one.verdict == Verdict::kUnknown) continue;
      const bool is_critical = goals_[one.goal].priority == Priority::kCritical;
      EXPECT_FALSE((is_critical ? truth_ : onward).LeastCost(higher | bit)) << "it could be kept";
      EXPECT_EQ(one.verdict, truth_.LeastCost(bit) ? Verdict::kConflict : Verdict::kUnreachable);
      unsigned named = 0;
      for (const int rival : one.conflicts_with) named |= 1U << rival;
      EXPECT_EQ(named & ~higher, 0U);
      EXPECT_EQ(named != 0, one.verdict == Verdict::kConflict);
      EXPECT_FALSE((one.after_critical ? onward : truth_).LeastCost(named | bit))
          << "a false proof";
    }
  }

  const State& start_;
  const std::vector<Goal>& goals_;
  const Exhaustive& truth_;
  const Plan& plan_;
  unsigned kept_ = 0;
  unsigned critical_ = 0;
};

TEST(CriticalTest, EachPartAgreesWithExhaustiveSearch) {
  int with_both_parts = 0;
  const auto seeds = Seeds(1200);
  for (const uint64_t seed : seeds) {
    const std::string yaml = absl::StrReplaceAll(RandomRole(seed), {{"HIGH", "CRITICAL"}});
    if (yaml.find("CRITICAL") == std::string::npos) continue;
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << yaml);
    const Example example(yaml);
    const Exhaustive truth(example.state(), {}, kMostStates);
    if (!truth.complete()) continue;
    const auto explained = PlanAndExplain(example.planner(), example.state());
    ASSERT_TRUE(explained.ok()) << explained.status();
    if (TwoPartChecker(example.state(), truth, explained->plan).Check()) ++with_both_parts;
    ASSERT_FALSE(HasFailure()) << explained->message.DebugString();
  }
  EXPECT_GE(with_both_parts, static_cast<int>(seeds.size() / 100));
}

}  // namespace
}  // namespace surefoot
