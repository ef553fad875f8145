// What a step predicts, what it costs, and when it is stale.

#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

// A role with one action, `go(a, b)`, which has these fields.
State WithAction(const std::string& fields, const std::string& invariant = "true") {
  return StateOfRole(R"(
name: Steps
types: {room: [hall, lab]}
state:
  n: 1
  m: 2
  x: 0.5
  un: {type: int}
  u: {type: bool}
  text: sad
  mood: {values: [calm], initial: calm}
  lost: {type: room}
  lit[room]: false
  lit[lab]: true
  load[room]: 0
  load[lab]: -5
invariants: [")" + invariant +
                     "\"]\nactions: [{name: go, parameters: {a: room, b: room}, " + fields + "}]");
}

std::string Predicted(const std::string& postcondition, const std::string& call = "go hall hall") {
  const State state = WithAction("postcondition: \"" + postcondition + "\"");
  return Shown(Predict(CallOf(state, call), state), state.world());
}

std::string Staleness(const std::string& fields, const std::string& invariant = "true") {
  const State state = WithAction(fields, invariant);
  const Call call = CallOf(state, "go hall lab");
  const Changes predicted = Predict(call, state);
  return IsStale(call, state, predicted) ? WhyStale(call, state, predicted) : "fresh";
}

TEST(PredictTest, AssignmentsReadTheStateBefore) {
  EXPECT_EQ(Predicted("m = n, n = m, x = n"), "n=2 m=1 x=1.0");
}

TEST(PredictTest, AssignedStringsShareTheTextThatTheyCameFrom) {
  const State state = WithAction("postcondition: \"mood = mood, text = mood\"");
  const Changes changes = Predict(CallOf(state, "go hall hall"), state);
  ASSERT_EQ(changes.size(), 2);
  const Value& mood = state.Get(*state.world().FindSlot("mood"));
  for (const Change& change : changes) EXPECT_EQ(&change.value.as_string(), &mood.as_string());
}

TEST(PredictTest, WhatCannotBeComputedOrDoesNotFitIsUnknown) {
  EXPECT_EQ(Predicted("n += un, x = 1 / 0, mood = text"), "n=unknown x=unknown mood=unknown");
  EXPECT_EQ(Predicted("lit[lost] = true"), "lit[hall]=unknown lit[lab]=unknown");
}

TEST(PredictTest, AnAssignmentIsMadeOnlyWhereItsConditionHolds) {
  EXPECT_EQ(Predicted("n = 5 if m == 2, m = 5 if m == 3"), "n=5");
  EXPECT_EQ(Predicted("x = 5 if u, m = 2 if u"), "x=unknown");
  EXPECT_EQ(Predicted("load[r] = 9 for r in room if lit[r]"), "load[lab]=9");
}

TEST(PredictTest, TrueWinsOverFalse) {
  EXPECT_EQ(Predicted("lit[a] = true, lit[b] = false"), "lit[hall]=true");
  EXPECT_EQ(Predicted("lit[r] = false for r in room, lit[a] = true"),
            "lit[hall]=true lit[lab]=false");
}

TEST(PredictTest, AdditionsAddUp) {
  EXPECT_EQ(Predicted("load[a] += 5, load[b] -= 2"), "load[hall]=3");
  EXPECT_EQ(Predicted("load[a] += 5, load[b] -= 2", "go hall lab"), "load[hall]=5 load[lab]=-7");
  EXPECT_EQ(Predicted("n += 10 for r in room"), "n=21");
}

TEST(PredictTest, OtherDisagreementIsUnknown) {
  EXPECT_EQ(Predicted("load[a] = 1, load[b] = 2"), "load[hall]=unknown");
  EXPECT_EQ(Predicted("load[a] = 1, load[b] += 2"), "load[hall]=unknown");
  EXPECT_EQ(Predicted("lit[a] = true, lit[b] = u"), "lit[hall]=unknown");
  EXPECT_EQ(Predicted("load[a] = 2, load[b] = m"), "load[hall]=2");
}

TEST(CostTest, IsAbsentIfUnknownOrNegative) {
  const State state = WithAction("cost: 'a == b ? un : load[a] + x'");
  EXPECT_EQ(CostOf(CallOf(state, "go hall lab"), state), 0.5);
  EXPECT_EQ(CostOf(CallOf(state, "go lab hall"), state), std::nullopt);
  EXPECT_EQ(CostOf(CallOf(state, "go lab lab"), state), std::nullopt);
}

TEST(GuardTest, NamesThePartOfThePreconditionThatFails) {
  EXPECT_EQ(Staleness("precondition: n < m"), "fresh");
  EXPECT_EQ(Staleness("precondition: n == 1 and n >= m"),
            "its precondition `n >= m` is false (n is 1, m is 2)");
  EXPECT_EQ(Staleness("precondition: not u"), "its precondition `!u` is unknown (u is unknown)");
  EXPECT_EQ(Staleness("precondition: 'all(lit[r] for r in room)'"),
            "its precondition `lit[hall]` is false (lit[hall] is false)");
}

TEST(GuardTest, AnInvariantMayNotStopHolding) {
  EXPECT_EQ(Staleness("postcondition: n -= 1", "n > 0"),
            "it would break the invariant `n > 0` (n would go from 1 to 0)");
  EXPECT_NE(Staleness("postcondition: n = un", "n > 0"), "fresh");
  EXPECT_EQ(Staleness("postcondition: un = 0", "un > 0"), "fresh");
  EXPECT_EQ(Staleness("postcondition: n = 0", "n == 5"), "fresh");
}

TEST(GuardTest, AFalseBoundMayNotGetWorse) {
  EXPECT_EQ(Staleness("postcondition: n -= 1", "n > 5"),
            "it would move the invariant `n > 5` further from true (n would go from 1 to 0)");
  EXPECT_EQ(Staleness("postcondition: n += 1", "n > 5"), "fresh");
  EXPECT_EQ(Staleness("postcondition: 'n += 1, m += 1'", "m <= n"), "fresh");
  EXPECT_NE(Staleness("postcondition: 'n += 1, m += 2'", "m <= n"), "fresh");
  EXPECT_NE(Staleness("postcondition: n -= 1", "n > 1e300"), "fresh");
  EXPECT_NE(Staleness("postcondition: n = un", "n > 5"), "fresh");
}

TEST(GuardTest, AllCountsAsAnInvariantForEachObject) {
  const std::string invariant = "all(load[r] >= 0 for r in room)";  // False already, for the lab.
  EXPECT_EQ(Staleness("postcondition: 'load[a] -= 1'", invariant),
            "it would break the invariant `load[hall] >= 0` (load[hall] would go from 0 to -1)");
  EXPECT_NE(Staleness("postcondition: 'load[b] -= 1'", invariant), "fresh");
  EXPECT_EQ(Staleness("postcondition: 'load[b] += 1'", invariant), "fresh");
}

}  // namespace
}  // namespace surefoot
