#include "gmock/gmock.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"

namespace surefoot {
namespace {

constexpr char kRobot[] = R"(
name: Robot
types: {room: [hall, lab, vault, yard]}
state:
  at[room]: false
  door[room, room]: false
  distance[room, room]: 1
  at[hall]: true
  door[hall, lab]: true
  door[lab, vault]: true
  door[hall, yard]: true
  door[yard, vault]: true
  distance[hall, yard]: 2
goals: [{name: there, condition: "at[vault]"}]
actions:
  - name: move
    parameters: {from: room, to: room}
    precondition: at[from] && door[from, to]
    postcondition: at[from] = false, at[to] = true
    cost: distance[from, to]
)";

TEST(ObjectsTest, WhatWasCompiledIsNotUsedOnceAnUnchangingFactChanges) {
  Example robot(kRobot);
  EXPECT_EQ(StepsOf(robot.Explain()), "move hall lab, move lab vault");
  robot.Set("distance[lab, vault]", Value::Int(5));
  EXPECT_EQ(StepsOf(robot.Explain()), "move hall yard, move yard vault");
  robot.Set("door[hall, vault]", Value::Bool(true));
  EXPECT_EQ(StepsOf(robot.Explain()), "move hall vault");
}

TEST(ObjectsTest, NorOnceAReportLeadsBeyondWhatWasReached) {
  Example robot(kRobot);
  robot.Set("at[hall]", Value::Bool(false)).Set("at[lab]", Value::Bool(true));
  EXPECT_EQ(StepsOf(robot.Explain()), "move lab vault");
  robot.Set("at[lab]", Value::Bool(false)).Set("at[yard]", Value::Bool(true));
  EXPECT_EQ(StepsOf(robot.Explain()), "move yard vault");
}

TEST(ObjectsTest, WhatWasCompiledIsKeptJustWhileTheSameCallsAreWithinReach) {
  Example robot(kRobot);
  const auto compiled_for = [&](const char* room) {
    for (const std::string other : {"hall", "lab", "vault", "yard"}) {
      robot.Set("at[" + other + "]", Value::Bool(other == room));
    }
    PlanBasis basis;
    EXPECT_TRUE(robot.planner().MakePlan(robot.state(), {}, {}, basis).ok());
    return basis.compiled;
  };
  robot.Set("door[lab, hall]", Value::Bool(true));
  const auto first = compiled_for("hall");
  EXPECT_EQ(compiled_for("lab"), first);
  EXPECT_NE(compiled_for("yard"), first);  // No door leads back.
  EXPECT_EQ(compiled_for("hall"), first);
}

TEST(ObjectsTest, OneCallOfAnActionCanBeExcluded) {
  const Example robot(kRobot);
  EXPECT_EQ(StepsOf(robot.Explain({.excluded = {robot.CallOf("move lab vault")}})),
            "move hall yard, move yard vault");
}

TEST(ObjectsTest, NoStepSlipsPastAFilteredInvariantOrOnAnUnknownCondition) {
  Example role(R"(
name: Tanks
types: {tank: [a]}
state:
  level[tank]: -1
  used[tank]: true
  armed: {type: bool}
  alarm: false
  drained: false
  open: false
invariants:
  - all(level[t] >= 0 for t in tank if used[t])
  - not alarm
goals: [{name: drained, condition: drained}, {name: open, condition: open}]
actions:
  - {name: drain, postcondition: "level[a] -= 100, drained = true"}
  - {name: force, postcondition: "open = true, alarm = true if armed"}
)");
  EXPECT_EQ(VerdictsOf(role.Explain()), "drained UNREACHABLE, open UNREACHABLE");
  for (const char* action : {"drain", "force"}) {
    const Call call = role.CallOf(action);
    EXPECT_TRUE(IsStale(call, role.state(), Predict(call, role.state()))) << action;
  }
  role.Set("used[a]", Value::Bool(false)).Set("armed", Value::Bool(false));
  EXPECT_EQ(StepsOf(role.Explain()), "drain, force");
}

TEST(ObjectsTest, AnObstacleNamesArgumentsAndUnchangingFacts) {
  Example robot(kRobot);
  robot.Set("door[hall, lab]", Value::Bool(false)).Set("door[yard, vault]", Value::Bool(false));
  const v1::GoalVerdict goal = robot.Explain().goals(0);
  EXPECT_THAT(goal.explanation(),
              ::testing::StartsWith(
                  "It needs `at[vault]`; for that, `move(lab, vault)` needs `at[lab]`; for that, "
                  "`move(hall, lab)` needs `door[hall, lab]`, which no action can bring about."));
  EXPECT_THAT(goal.obstacle().chain(2).arguments(), ::testing::ElementsAre("hall", "lab"));
  EXPECT_EQ(goal.remedies(0).variable(), "door[hall, lab]");
}

}  // namespace
}  // namespace surefoot
