// Every strategy, on random roles, against the exhaustive search.

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "planner/expressions/reads.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/explanation_checker.h"
#include "tests/search/random_role.h"
#include "tests/search/seeds.h"

namespace surefoot {
namespace {

constexpr size_t kMostStates = 200;
constexpr double kRounding = 1e-9;

unsigned GoalBit(int goal) { return 1U << goal; }

class PlanChecker {
 public:
  PlanChecker(const State& start, const PlanQuery& query, const Exhaustive& truth,
              const ExplainedPlan& explained)
      : start_(start),
        role_(start.world().role()),
        query_(query),
        truth_(truth),
        plan_(explained.plan),
        explained_(explained) {
    for (const GoalVerdict& one : plan_.goals) kept_ |= IsKept(one.verdict) ? GoalBit(one.goal) : 0;
  }

  void CheckEverything(Flavor flavor) {
    CheckRanking();
    CheckVerdicts();
    CheckCost();
    if (role_.vocabulary.types.empty()) CheckOrder();
    for (const v1::GoalVerdict& verdict : explained_.message.goals()) {
      EXPECT_FALSE(verdict.explanation().empty());
    }
    CheckServices(start_, explained_,
                  /*is_monotone=*/flavor <= Flavor::kCounters && role_.vocabulary.derived.empty());
    // An obstacle does not depend on the strategy that proved it.
    if (query_.strategy == Strategy::kAuto && query_.effort == 0) {
      CheckObstacles(start_, query_.excluded, truth_, explained_);
    }
  }

 private:
  struct Replayed {
    double cost = 0;
    unsigned throughout = 0;
    unsigned at_end = 0;
  };

  unsigned Holding(const State& state) const {
    unsigned goals = 0;
    for (int goal = 0; goal < std::ssize(role_.goals); ++goal) {
      goals |= Holds(role_.goals[goal], state) ? GoalBit(goal) : 0;
    }
    return goals;
  }

  std::optional<Replayed> ReplayWithout(int skipped) const {
    State state = start_;
    Replayed replayed = {0, Holding(state), Holding(state)};
    for (int step = 0; step < std::ssize(plan_.steps); ++step) {
      if (step == skipped) continue;
      const std::optional<double> cost = TakeStep(plan_.steps[step].call, state);
      if (!cost) return std::nullopt;
      replayed.cost += *cost;
      replayed.throughout &= replayed.at_end = Holding(state);
    }
    return replayed;
  }

  void CheckRanking() const {
    ASSERT_EQ(plan_.goals.size(), role_.goals.size());
    EXPECT_TRUE(std::ranges::is_sorted(plan_.goals, {}, [&](const GoalVerdict& one) {
      const Goal& goal = role_.goals[one.goal];
      return std::tuple(goal.priority, !Holds(goal, start_), one.goal);
    }));
  }

  void CheckVerdicts() const {
    const std::optional<Replayed> replayed = ReplayWithout(-1);
    ASSERT_TRUE(replayed) << "the plan is invalid";
    EXPECT_NEAR(replayed->cost, plan_.cost, kRounding);
    unsigned higher = 0;
    for (const GoalVerdict& one : plan_.goals) {
      SCOPED_TRACE(role_.goals[one.goal].name);
      const unsigned bit = GoalBit(one.goal);
      EXPECT_EQ(one.verdict == Verdict::kUnknown,
                !Evaluate(role_.goals[one.goal].condition, start_).known());
      if (IsKept(one.verdict)) {
        EXPECT_TRUE(replayed->at_end & bit);
        EXPECT_EQ(one.verdict == Verdict::kAlreadyHolds, (replayed->throughout & bit) != 0);
        higher |= bit;
      } else if (one.verdict == Verdict::kUnreachable) {
        EXPECT_FALSE(truth_.LeastCost(bit)) << "a false proof";
      } else if (one.verdict == Verdict::kConflict) {
        CheckConflict(one, higher);
      } else if (one.verdict == Verdict::kLimitReached) {
        EXPECT_NE(one.limit, Limit::kNone);
        EXPECT_FALSE(MustDecide());
      }
    }
  }

  bool MustDecide() const {
    return truth_.complete() && query_.strategy != Strategy::kBackwardChaining &&
           query_.effort == 0;
  }

  void CheckConflict(const GoalVerdict& one, unsigned higher) const {
    unsigned named = 0;
    for (int rival : one.conflicts_with) named |= GoalBit(rival);
    EXPECT_NE(named, 0U);
    EXPECT_EQ(named & ~higher, 0U);
    EXPECT_FALSE(truth_.LeastCost(named | GoalBit(one.goal))) << "a false proof";
    if (!MustDecide()) return;
    for (int rival : one.conflicts_with) {
      EXPECT_TRUE(truth_.LeastCost((named & ~GoalBit(rival)) | GoalBit(one.goal)))
          << "a goal is named needlessly";
    }
  }

  void CheckCost() const {
    if (MustDecide() && query_.strategy != Strategy::kFast) {
      EXPECT_TRUE(plan_.optimal);
    }
    if (const std::optional<double> least = truth_.LeastCost(kept_); least && plan_.optimal) {
      EXPECT_NEAR(plan_.cost, *least, kRounding * (1 + *least));
    }
    for (int step = 0; step < std::min<int>(std::ssize(plan_.steps), 30); ++step) {
      EXPECT_EQ(std::ranges::count(query_.excluded, plan_.steps[step].call), 0);
      const std::optional<Replayed> shorter = ReplayWithout(step);
      EXPECT_FALSE(shorter && (shorter->at_end & kept_) == kept_ &&
                   shorter->cost <= plan_.cost * (1 + 1e-15))
          << "step " << step << " can be left out";
    }
  }

  std::set<VariableId> Touched(const Action& action) const {
    std::set<VariableId> touched;
    const auto add = [&](const std::vector<VariableId>& more) {
      touched.insert(more.begin(), more.end());
    };
    add(VariablesRead(action.cost));
    add(VariablesAssigned(action.postcondition));
    if (action.precondition) add(VariablesRead(*action.precondition));
    for (const Assignment& assignment : action.postcondition) add(VariablesRead(assignment));
    for (int invariant : action.invariants) add(VariablesRead(role_.invariants[invariant]));
    return touched;
  }

  const Action& ActionAt(int step) const { return role_.actions[plan_.steps[step].call.action]; }

  template <typename Variables>
  bool Assigns(int step, const Variables& variables) const {
    return std::ranges::any_of(VariablesAssigned(ActionAt(step).postcondition), [&](VariableId id) {
      return std::ranges::count(variables, id) > 0;
    });
  }
  bool Tied(int a, int b) const {
    return Assigns(a, Touched(ActionAt(b))) || Assigns(b, Touched(ActionAt(a)));
  }

  void CheckOrder() const {
    // Whether a goal that holds now is planned can depend on the order itself.
    const int length = std::ssize(plan_.steps);
    if (length > 12 || (Holding(start_) & kept_) != 0 || !MustDecide()) return;
    // A step that restores a part of a goal has a rule of its own.
    const auto has_true_part = [&](const GoalVerdict& one) {
      bool found = false;
      ForEachPart(role_.goals[one.goal], start_.world(), [&](const auto& part, const auto& bound) {
        found |= Evaluate(part, start_, bound).is_true();
      });
      return found && IsKept(one.verdict);
    };
    if (std::ranges::any_of(plan_.goals, has_true_part)) return;
    std::vector<int> ranks(length, std::ssize(plan_.goals));
    for (int step = length - 1; step >= 0; --step) {
      for (int rank = 0; rank < ranks[step]; ++rank) {
        const GoalVerdict& one = plan_.goals[rank];
        if (IsKept(one.verdict) && Assigns(step, VariablesRead(role_.goals[one.goal].condition))) {
          ranks[step] = rank;
        }
      }
      for (int later = step + 1; later < length; ++later) {
        if (Tied(step, later)) ranks[step] = std::min(ranks[step], ranks[later]);
      }
    }
    for (int step = 0; step < length; ++step) {
      for (int earlier = step - 1; earlier >= 0 && !Tied(earlier, step); --earlier) {
        EXPECT_LE(std::pair(ranks[earlier], plan_.steps[earlier].call.action),
                  std::pair(ranks[step], plan_.steps[step].call.action));
      }
    }
  }

  const State& start_;
  const Role& role_;
  const PlanQuery& query_;
  const Exhaustive& truth_;
  const Plan& plan_;
  const ExplainedPlan& explained_;
  unsigned kept_ = 0;
};

// In one role of three, a bool and an int are external.
std::string WithExternals(const std::string& yaml, uint64_t seed) {
  if (seed % 3 != 0) return yaml;
  return absl::StrReplaceAll(
      yaml, {{"b1: {", "b1: {external: true, "}, {"n1: {", "n1: {external: true, "}});
}

void CheckEveryStrategy(std::string (*random_role)(uint64_t), uint64_t usual_seeds) {
  std::map<Verdict, int> seen;
  const auto seeds = Seeds(usual_seeds);
  for (const uint64_t seed : seeds) {
    const std::string yaml = WithExternals(random_role(seed), seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << yaml);
    const Example example(yaml);
    State state = example.state();
    // A second state, some steps on, is planned with what was compiled for the first.
    for (int round = 0; round < (seed % 5 == 0 ? 2 : 1); ++round) {
      PlanQuery query;
      if (seed % 7 == 0 && example.world().role().actions[0].parameters.empty()) {
        query.excluded.emplace_back();
      }
      const Exhaustive truth(state, query.excluded, kMostStates);
      for (int variant = 0; variant < 5; ++variant) {
        query.strategy = static_cast<Strategy>(variant % 4);
        const bool ample = truth.complete() && query.strategy != Strategy::kBackwardChaining;
        query.effort = variant == 4 ? 1 + seed * 37 % 3000 : ample ? 0 : 100'000;
        const auto explained = PlanAndExplain(example.planner(), state, query);
        ASSERT_TRUE(explained.ok()) << explained.status();
        PlanChecker(state, query, truth, *explained)
            .CheckEverything(static_cast<Flavor>(seed % kFlavors));
        ASSERT_FALSE(testing::Test::HasFailure())
            << "variant " << variant << ", round " << round << '\n'
            << explained->message.DebugString();
        for (const GoalVerdict& one : explained->plan.goals) ++seen[one.verdict];
      }
      state = truth.reached()[truth.reached().size() / 2].state;
    }
  }
  if (seeds.size() >= 1000) {
    EXPECT_EQ(seen.size(), 6U) << "some verdict is never exercised";
  }
}

TEST(DifferentialTest, EveryStrategyAgreesWithExhaustiveSearch) {
  CheckEveryStrategy(RandomRole, 2400);
}

TEST(DifferentialTest, EveryStrategyAgreesOnDerivedFacts) {
  CheckEveryStrategy(RandomDerivedRole, 600);
}

TEST(DifferentialTest, AStepThatANewOrderMakesNeedlessIsLeftOut) {
  const Example example(RandomDerivedRole(4756));
  EXPECT_EQ(StepsOf(example.Explain({.strategy = Strategy::kFast})), "a16, a13, a20");
}

// Adds a first goal that has nothing to do with the rest: to count several numbers up, in any
// order. It makes the states too many for any search to visit, as they are in a large task.
std::string WithBallast(std::string yaml) {
  std::string state = "state:\n";
  std::string condition = "true";
  for (const std::string name : {"w1", "w2", "w3", "w4"}) {
    absl::StrAppend(&state, "  ", name, ": 0\n");
    absl::StrAppend(&condition, " && ", name, " * ", name, " >= 36");
    absl::StrAppend(&yaml, "  - {name: up_", name, ", postcondition: ", name, " += 1}\n");
  }
  const std::string goal =
      "  - {name: ballast, priority: CRITICAL, condition: " + condition + "}\n";
  yaml.insert(
      yaml.find(yaml.find("\ninvariants:") == std::string::npos ? "\nactions:" : "\ninvariants:") +
          1,
      goal);
  return absl::StrReplaceAll(yaml, {{"state:\n", state}});
}
constexpr double kCostOfBallast = 24;

TEST(DifferentialTest, AGoalThatMakesTheTaskLargeChangesNothingElse) {
  int plans = 0;
  int least_plans = 0;
  for (const uint64_t seed : Seeds(160)) {
    const Example small(RandomRole(seed));
    const Exhaustive truth(small.state(), {}, kMostStates);
    if (!truth.complete()) continue;
    const std::string yaml = WithBallast(RandomRole(seed));
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << yaml);
    const Example large(yaml);
    const PlanQuery query = {.strategy = static_cast<Strategy>(seed / kFlavors % 3),
                             .effort = 8'000'000};
    const Plan plan = PlanAndExplain(large.planner(), large.state(), query).value().plan;
    ASSERT_EQ(plan.goals[0].verdict, Verdict::kPlanned);
    unsigned kept = 0;
    for (const GoalVerdict& one : std::span(plan.goals).subspan(1)) {
      if (IsKept(one.verdict)) kept |= GoalBit(one.goal);
      const bool is_ruled_out =
          one.verdict == Verdict::kConflict || one.verdict == Verdict::kUnreachable;
      ASSERT_FALSE(is_ruled_out && truth.LeastCost(kept | GoalBit(one.goal))) << "a false proof";
    }
    ASSERT_TRUE(truth.LeastCost(kept));
    const double least = *truth.LeastCost(kept) + kCostOfBallast;
    const bool is_least = plan.cost <= least * (1 + kRounding);
    ASSERT_TRUE(is_least || !plan.optimal);
    ++plans;
    least_plans += is_least ? 1 : 0;
  }
  EXPECT_GE(least_plans, plans * 9 / 10);
}

}  // namespace
}  // namespace surefoot
