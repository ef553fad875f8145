// Derived facts, counts and sums in plans. The differential test has them on random roles.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "planner/formats/pddl.h"
#include "tests/search/example.h"

namespace surefoot {
namespace {

using testing::HasSubstr;

// Joints `j0` and on in a grid, with pipes both ways between neighbours. Water enters at `j0`.
std::string WaterGrid(int side, bool open, const std::string& rest) {
  std::string joints;
  std::string pipes;
  for (int i = 0; i < side * side; ++i) {
    absl::StrAppend(&joints, i == 0 ? "j" : ", j", i);
    for (const int other : {i % side == 0 ? -1 : i - 1, i - side}) {
      if (other < 0) continue;
      absl::StrAppend(&pipes, "  pipe[j", i, ", j", other, "]: true\n");
      absl::StrAppend(&pipes, "  pipe[j", other, ", j", i, "]: true\n");
    }
  }
  return absl::StrCat("name: Grid\ntypes: {joint: [", joints,
                      "]}\nstate:\n  open[joint]: ", open ? "true" : "false",
                      "\n  pipe[joint, joint]: false\n", pipes, R"(
derived:
  wet:
    parameters: {j: joint}
    value: j == j0 or open[j] and any(pipe[k, j] and wet[k] for k in joint)
actions:
  - {name: turnOn, parameters: {j: joint}, postcondition: "open[j] = true"}
  - {name: turnOff, parameters: {j: joint}, postcondition: "open[j] = false"}
)",
                      rest);
}

std::string GoalOf(const std::string& condition) {
  return "goals: [{name: g, condition: '" + condition + "'}]\n";
}

TEST(DerivedPlanTest, RelaxedPlansFollowARecursion) {
  const v1::Plan plan =
      Example(WaterGrid(12, false, GoalOf("wet[j143]"))).Explain({.strategy = Strategy::kFast});
  EXPECT_EQ(plan.steps_size(), 22);
  EXPECT_LT(plan.stats().expanded(), 50);
}

// No one valve cuts the joint off, so an estimate that ignored cycles would give no guidance.
TEST(DerivedPlanTest, RelaxedPlansBreakTheProofOfWhatMustBeFalse) {
  const Example example(WaterGrid(8, true, GoalOf("not wet[j27]") + "invariants: ['open[j27]']"));
  const v1::Plan plan = example.Explain({.strategy = Strategy::kFast, .effort = 30'000'000});
  EXPECT_EQ(VerdictsOf(plan), "g PLANNED");
  EXPECT_LT(plan.stats().expanded(), 50);
}

TEST(DerivedPlanTest, AnInvariantHoldsThroughARecursion) {
  const v1::Plan plan =
      Example(WaterGrid(2, false, GoalOf("not open[j1]") + "invariants: ['wet[j3]']"))
          .Set("open[j1]", Value::Bool(true))
          .Set("open[j3]", Value::Bool(true))
          .Explain();
  EXPECT_EQ(StepsOf(plan), "turnOn j2, turnOff j1");
  EXPECT_THAT(plan.steps(0).serves_steps(), testing::ElementsAre(2));
}

TEST(DerivedPlanTest, ANewLinkIsNoticed) {
  Example example(WaterGrid(3, false, GoalOf("wet[j8]")));
  EXPECT_EQ(example.Explain().cost(), 4);
  EXPECT_EQ(example.Set("pipe[j0, j8]", Value::Bool(true)).Explain().cost(), 1);
  example.Set("pipe[j0, j8]", Value::Bool(false)).Set("pipe[j1, j8]", Value::Bool(true));
  EXPECT_EQ(example.Explain().cost(), 2);
}

TEST(DerivedPlanTest, AnUnreachableFactIsExplained) {
  Example example(WaterGrid(2, true, GoalOf("wet[j3]")));
  example.Set("pipe[j1, j3]", Value::Bool(false)).Set("pipe[j2, j3]", Value::Bool(false));
  const v1::GoalVerdict verdict = example.Explain().goals(0);
  EXPECT_EQ(verdict.verdict(), v1::VERDICT_UNREACHABLE);
  EXPECT_THAT(verdict.explanation(), HasSubstr("`wet[j3]`"));
  ASSERT_GT(verdict.remedies_size(), 0);
  EXPECT_THAT(verdict.remedies(0).variable(), testing::EndsWith(", j3]"));
}

TEST(DerivedPlanTest, AnUnknownFactNamesWhatItLacks) {
  const v1::GoalVerdict verdict = Example(WaterGrid(2, false, GoalOf("wet[j3]")))
                                      .Set("open[j3]", Value::Bool(true))
                                      .Set("open[j1]", {})
                                      .Explain()
                                      .goals(0);
  EXPECT_EQ(verdict.verdict(), v1::VERDICT_UNKNOWN);
  EXPECT_THAT(verdict.unknown_variables(), testing::ElementsAre("open[j1]"));
}

TEST(DerivedPlanTest, AnExplanationNamesACount) {
  const Example example(WaterGrid(3, false, GoalOf("count(open[j] for j in joint) > 9")));
  EXPECT_THAT(example.Explain().goals(0).explanation(),
              HasSubstr("`count(open[j] for j in joint) > 9`"));
}

TEST(DerivedPlanTest, FactsThatRepeatEachOtherAreChargedOrRefused) {
  const auto doubling = [](int levels) {
    std::string role = "name: Deep\nstate: {x: 0, y: 0}\nderived:\n  d0: x\n";
    for (int i = 1; i <= levels; ++i) {
      absl::StrAppend(&role, "  d", i, ": max(d", i - 1, ", y) + min(d", i - 1, ", 1)\n");
    }
    return role + "actions: [{name: up, postcondition: x += 1}]\n" +
           GoalOf(absl::StrCat("d", levels, " < 0"));
  };
  const v1::Plan plan = Example(doubling(14)).Explain();
  EXPECT_THAT(plan.goals(0).explanation(), HasSubstr("`d14 < 0`"));
  EXPECT_GT(plan.stats().effort(), 1 << 14);
  const Example deep(doubling(60));
  EXPECT_THAT(deep.planner().MakePlan(deep.state()).status().message(),
              HasSubstr("writing out the derived fact `d18`"));
}

TEST(DerivedPlanTest, TooMuchWorkIsAnError) {
  const Example example(absl::StrReplaceAll(
      WaterGrid(10, false, GoalOf("knot")),
      {{"derived:\n",
        "derived:\n  knot: any(a == b and a != b and c == d and c != d for a in joint "
        "for b in joint for c in joint for d in joint)\n"}}));
  EXPECT_THAT(example.planner().MakePlan(example.state()).status().message(),
              HasSubstr("working out `knot` takes over 10000000 operations"));
}

// Each search gets just as far with the short form as with the long one.
TEST(DerivedPlanTest, CountsAndSumsAreAsGoodAsWrittenOut) {
  const std::string role = R"(
name: Fleet
types: {replica: [a, b, c, d]}
state: {"ok[replica]": true, "new[replica]": false, "load[replica]": 0}
invariants: ['HEALTHY >= 3', 'TOTAL <= 40']
goals:
  - {name: rolled, condition: 'all(new[r] for r in replica) and HEALTHY == 4'}
  - {name: busy, condition: 'TOTAL >= 30'}
  - {name: overloaded, condition: 'load[a] > 40'}
actions:
  - {name: stop, parameters: {r: replica}, postcondition: "ok[r] = false, new[r] = true"}
  - {name: start, parameters: {r: replica}, postcondition: "ok[r] = true"}
  - {name: add, parameters: {r: replica}, postcondition: "load[r] += 1"}
)";
  const Example brief(absl::StrReplaceAll(role, {{"HEALTHY", "count(ok[r] for r in replica)"},
                                                 {"TOTAL", "sum(load[r] for r in replica)"}}));
  const Example written(absl::StrReplaceAll(
      role, {{"HEALTHY", "(ok[a] ? 1 : 0) + (ok[b] ? 1 : 0) + (ok[c] ? 1 : 0) + (ok[d] ? 1 : 0)"},
             {"TOTAL", "load[a] + load[b] + load[c] + load[d]"}}));
  for (const Strategy strategy : {Strategy::kAuto, Strategy::kFast}) {
    const v1::Plan plan = brief.Explain({.strategy = strategy});
    const v1::Plan model = written.Explain({.strategy = strategy});
    EXPECT_EQ(VerdictsOf(plan), "rolled PLANNED, busy PLANNED, overloaded UNREACHABLE");
    EXPECT_EQ(plan.goals(2).obstacle().kind(), v1::OBSTACLE_KIND_BOUND);
    EXPECT_EQ(plan.cost(), 38);
    EXPECT_EQ(plan.optimal(), model.optimal());
    EXPECT_LE(plan.stats().expanded(), model.stats().expanded() * 11 / 10);
  }
}

TEST(DerivedPlanTest, PddlRulesMayBeSeveralAndOfNarrowerTypes) {
  const PddlProblem read = ReadPddlProblem(R"((define (problem p) (:domain d)
(:objects rex - dog tom - cat) (:init) (:goal (and (happy rex) (happy tom) (not (noisy))))))",
                                           "p", R"((define (domain d)
(:types dog cat - pet)
(:predicates (happy ?p - pet) (walked ?p - pet) (fed ?p - pet) (noisy))
(:derived (happy ?d - dog) (walked ?d))
(:derived (happy ?p - cat) (fed ?p))
(:derived (noisy) (exists (?d - dog) (not (fed ?d))))
(:action walk :parameters (?p - pet) :effect (walked ?p))
(:action feed :parameters (?p - pet) :effect (fed ?p))))",
                                           "d");
  ASSERT_TRUE(read.state);
  const auto planned = PlanAndExplain(Planner(read.state->shared_world()), *read.state, {});
  EXPECT_EQ(StepsOf(planned->message), "walk rex, feed rex, feed tom");
}

}  // namespace
}  // namespace surefoot
