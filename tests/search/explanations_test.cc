#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/search/example.h"
#include "tests/search/generated_roles.h"

namespace surefoot {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kMarket[] = R"(
name: Market
state: {gold: 3, price: 7, sword: false, shield: false}
goals: [{name: armed, condition: sword}, {name: safe, condition: shield}]
actions:
  - {name: work, precondition: gold < 20, postcondition: gold += 8}
  - {name: buy, precondition: gold >= price, postcondition: "sword = true, gold -= price"}
  - {name: borrow, precondition: gold >= 4 && sword, postcondition: "shield = true, gold -= 4"}
)";

TEST(ExplanationsTest, StepsSayWhatTheyServeAndPredict) {
  const v1::Plan plan = Example(kMarket).Explain();
  ASSERT_EQ(StepsOf(plan), "work, buy, borrow");
  EXPECT_THAT(plan.steps(0).serves_goals(), ElementsAre("armed", "safe"));
  EXPECT_THAT(plan.steps(0).serves_steps(), ElementsAre(2, 3));
  EXPECT_THAT(plan.steps(2).serves_goals(), ElementsAre("safe"));
  EXPECT_EQ(plan.steps(1).predicted().at("gold").int_value(), 4);
  EXPECT_EQ(plan.goals(0).explanation(), "It holds after step 2, `buy`.");
}

TEST(ExplanationsTest, UpkeepServesItsGoal) {
  const v1::Plan plan = Example(kSoldier).Explain();
  EXPECT_THAT(plan.steps(0).serves_goals(), ElementsAre("survive"));
  EXPECT_EQ(plan.goals(0).explanation(), "It holds already, and step 1, `heal`, tops it up.");
  EXPECT_EQ(plan.goals(0).priority(), v1::PRIORITY_CRITICAL);
}

TEST(ExplanationsTest, ABoundIsNamedWithItsRemedies) {
  const v1::GoalVerdict goal = Example(kMarket).Set("price", Value::Int(50)).Explain().goals(0);
  EXPECT_EQ(goal.obstacle().kind(), v1::OBSTACLE_KIND_BOUND);
  EXPECT_EQ(goal.obstacle().variable(), "gold");
  EXPECT_EQ(goal.obstacle().highest(), 27);
  EXPECT_FALSE(goal.obstacle().has_lowest());
  EXPECT_EQ(goal.explanation(),
            "It needs `sword`; for that, `buy` needs `gold >= price`, but `gold` never passes 27. "
            "It could be reached with `gold = 50` or `price = 27`.");
}

TEST(ExplanationsTest, AChainEndsAtWhatNothingEstablishes) {
  const v1::GoalVerdict goal = Example(R"(
name: Deployer
state: {approved: {type: bool}, built: false, live: false}
goals: [{name: live, condition: live}]
actions:
  - {name: build, postcondition: built = true}
  - {name: deploy, precondition: built && approved, postcondition: live = true}
)")
                                   .Explain()
                                   .goals(0);
  EXPECT_EQ(goal.obstacle().kind(), v1::OBSTACLE_KIND_NOT_ESTABLISHED);
  EXPECT_EQ(goal.obstacle().chain(1).action(), "deploy");
  EXPECT_EQ(
      goal.explanation(),
      "It needs `live`; for that, `deploy` needs `approved`, which no action can bring "
      "about. Report `approved`, which is unknown. It could be reached with `approved = true`.");
}

TEST(ExplanationsTest, AChainFollowsAnAssignedValue) {
  const v1::Plan plan = Example(R"(
name: Deployer
state: {approved: false, live: false}
goals: [{name: live, condition: live}]
actions: [{name: deploy, postcondition: live = approved}]
)")
                            .Explain();
  EXPECT_EQ(plan.goals(0).explanation(),
            "It needs `live`; for that, `deploy` needs `approved`, which no action can bring "
            "about. It could be reached with `approved = true`.");
}

TEST(ExplanationsTest, AnUnknownNumberIsToBeReportedAndNotMadeUp) {
  const v1::GoalVerdict guarded = Example(kMarket).Set("price", Value()).Explain().goals(0);
  const v1::GoalVerdict unguarded = Example(R"(
name: Spender
state: {gold: 3, price: {type: int}, sword: false}
goals: [{name: armed, condition: sword}]
actions: [{name: buy, postcondition: "sword = true, gold -= price"}]
)")
                                        .Explain()
                                        .goals(0);
  for (const v1::GoalVerdict& goal : {guarded, unguarded}) {
    EXPECT_THAT(goal.unknown_variables(), ElementsAre("price"));
    EXPECT_THAT(goal.explanation(), ::testing::EndsWith("Report `price`, which is unknown."));
  }
}

TEST(ExplanationsTest, ACycleComesBackToItsStart) {
  const v1::GoalVerdict goal = Example(R"(
name: Bootstrap
state: {dns: false, cert: false}
goals: [{name: cert, condition: cert}]
actions:
  - {name: issue, precondition: dns, postcondition: cert = true}
  - {name: register, precondition: cert, postcondition: dns = true}
)")
                                   .Explain()
                                   .goals(0);
  EXPECT_EQ(goal.obstacle().kind(), v1::OBSTACLE_KIND_CYCLE);
  EXPECT_EQ(goal.explanation(),
            "It needs `cert`; for that, `issue` needs `dns`; for that, `register` needs `cert`, "
            "which goes round in a circle. It could be reached with `dns = true`.");
}

TEST(ExplanationsTest, AnInvariantIsBlamedIfThereWouldBeAPlanWithoutIt) {
  const v1::GoalVerdict goal = Example(R"(
name: Diver
state: {air: 2, depth: 0}
invariants: [air > 0]
goals: [{name: deep, condition: depth == 3}]
actions: [{name: dive, precondition: depth < 3, postcondition: "depth += 1, air -= 1"}]
)")
                                   .Explain()
                                   .goals(0);
  EXPECT_EQ(goal.obstacle().invariant(), "air > 0");
  EXPECT_EQ(goal.explanation(),
            "It needs `depth == 3`, but on the way `dive` would break the invariant `air > 0`. "
            "It could be reached with `air = 4`.");
}

TEST(ExplanationsTest, AConflictNamesOnlyTheGoalsThatCauseIt) {
  const v1::Plan plan = Example(R"(
name: Purse
state: {gold: 10, a: false, b: false, c: false, free: false}
goals:
  - {name: a, condition: a}
  - {name: free, condition: free}
  - {name: b, condition: b}
  - {name: c, condition: c}
actions:
  - {name: take, postcondition: free = true}
  - {name: buyA, precondition: gold >= 4, postcondition: "a = true, gold -= 4"}
  - {name: buyB, precondition: gold >= 4, postcondition: "b = true, gold -= 4"}
  - {name: buyC, precondition: gold >= 4, postcondition: "c = true, gold -= 4"}
)")
                            .Explain();
  EXPECT_EQ(VerdictsOf(plan), "a PLANNED, free PLANNED, b PLANNED, c CONFLICT");
  EXPECT_THAT(plan.steps(0).serves_goals(), ElementsAre("a"));
  EXPECT_EQ(plan.goals(3).explanation(),
            "No plan makes it true together with the higher goals `a` and `b`.");
}

TEST(ExplanationsTest, RemediesAreFoundWhereNoSingleConditionIsToBlame) {
  const v1::Plan plan = Example(R"(
name: Indirect
state: {approved: false, live: false, revision: 0, signed: 0, out: false, gold: 1500, cars: 0}
goals: [{name: live, condition: live}, {name: out, condition: out}, {name: cars, condition: cars > 2}]
actions:
  - {name: deploy, postcondition: live = approved}
  - {name: write, precondition: revision == 0, postcondition: revision += 1}
  - {name: publish, precondition: revision > 0 && signed == revision, postcondition: out = true}
  - {name: buy, precondition: gold >= 1000, postcondition: "gold -= 1000, cars += 1"}
)")
                            .Explain();
  EXPECT_THAT(plan.goals(0).explanation(), HasSubstr("`approved = true`"));
  EXPECT_THAT(plan.goals(1).explanation(), HasSubstr("`signed = 1`"));
  EXPECT_THAT(plan.goals(2).explanation(), HasSubstr("`gold = 3000`"));
}

TEST(ExplanationsTest, AnUnknownGoalNamesOnlyWhatWouldSettleIt) {
  const v1::Plan plan = Example(R"(
name: Blind
state: {a: {type: bool}, b: {type: bool}, yes: true, zero: 0}
goals: [{name: g, condition: (yes || a) && b}, {name: h, condition: 1 / zero > 0}]
actions: [{name: set, postcondition: b = true}]
)")
                            .Explain();
  EXPECT_THAT(plan.goals(0).unknown_variables(), ElementsAre("b"));
  EXPECT_THAT(plan.goals(0).explanation(), HasSubstr("report `b`"));
  EXPECT_THAT(plan.goals(1).explanation(), HasSubstr("divides by zero"));
}

TEST(ExplanationsTest, ABoundCountsAssignmentsThatDoNotHelp) {
  const Example role(R"(
name: Dial
state: {level: 1, source: 1}
goals: [{name: high, condition: level > 4}]
actions:
  - {name: copy, postcondition: 'level = min(source, 3)'}
  - {name: preset, postcondition: level = 4}
)");
  EXPECT_EQ(role.Explain().goals(0).obstacle().highest(), 4);
}

constexpr char kRefund[] = R"(
name: Refund
state: {amount: 500, approved: {initial: false, external: true}, paid: false, closed: false}
goals: [{name: closed, condition: closed}]
actions:
  - {name: lookup, precondition: not known(amount), postcondition: amount = 1}
  - {name: pay, precondition: amount <= 100 or approved, postcondition: paid = true}
  - {name: close, precondition: paid, postcondition: closed = true}
)";

TEST(ExplanationsTest, AChainEndsAtTheExternalVariableThatItWaitsFor) {
  const v1::GoalVerdict goal = Example(kRefund).Explain().goals(0);
  EXPECT_EQ(goal.obstacle().chain().rbegin()->action(), "pay");
  EXPECT_THAT(goal.explanation(),
              ::testing::EndsWith(
                  "It is waiting for `approved`. It could be reached with `approved = true`."));
}

TEST(ExplanationsTest, AChainEndsAtWhatNoExternalVariableWouldCure) {
  const Example role(R"(
name: Release
state: {approved: {initial: false, external: true}, tested: false, lab: false, live: false}
goals: [{name: live, condition: live}]
actions:
  - {name: test, precondition: lab, postcondition: tested = true}
  - {name: deploy, precondition: approved and tested, postcondition: live = true}
)");
  EXPECT_EQ(role.Explain().goals(0).obstacle().chain().rbegin()->condition(), "lab");
}

TEST(ExplanationsTest, AChainGoesOnToWhatBlocksTheActionForAnExternalVariable) {
  const Example role(R"(
name: Post
state: {signed: {initial: false, external: true}, stamps: 0}
goals: [{name: signed, condition: signed}]
actions: [{name: mail, precondition: stamps > 0, postcondition: signed = true, within: 72h}]
)");
  EXPECT_THAT(role.Explain().goals(0).explanation(), HasSubstr("`mail` needs `stamps > 0`"));
}

TEST(ExplanationsTest, NoConditionIsShownAsFalse) {
  const Example role(kRefund);
  const v1::Plan plan = role.Explain({.goals = role.Goals({"amount < 9", "not known(amount)"})});
  EXPECT_EQ(plan.goals(0).obstacle().chain_size(), 1);
  EXPECT_THAT(plan.goals(1).explanation(), HasSubstr("known(amount)"));
}

TEST(ExplanationsTest, TheGoalsOwnVariableIsNoRemedyWhileACauseLiesDeeper) {
  const Example role(R"(
name: Post
state: {stamp: false, sent: false, filed: false}
goals: [{name: done, condition: sent and filed}]
actions:
  - {name: send, precondition: stamp, postcondition: sent = true}
  - {name: file, postcondition: filed = true}
)");
  EXPECT_THAT(role.Explain().goals(0).explanation(),
              ::testing::EndsWith("could be reached with `stamp = true`."));
}

TEST(ExplanationsTest, ACallThatIsMissingIsNamedAndIsTheCause) {
  const Example role(R"(
name: Services
types: {service: [a, b]}
state: {"up[service]": false}
goals: [{name: up, condition: "up[a] and up[b]"}]
actions: [{name: start, parameters: {s: service}, postcondition: "up[s] = true"}]
)");
  EXPECT_EQ(
      role.Explain({.excluded = {role.CallOf("start a")}}).goals(0).explanation(),
      "It needs `up[a]`, which no action that is left can bring about. `start(a)` was given up.");
  EXPECT_THAT(role.Explain({.suspended = {0}}).goals(0).explanation(),
              ::testing::EndsWith("`start(a)` is suspended."));
}

// The only pass for the east wing lies in the east wing.
std::string Museum(int tiles) {
  std::string yaml = "name: Museum\ntypes:\n  wing: [west, east]\n  tile: [t1";
  for (int tile = 2; tile <= tiles; ++tile) absl::StrAppend(&yaml, ", t", tile);
  return yaml + R"(]
state:
  at[tile]: false
  at[t1]: true
  open[wing]: false
  open[west]: true
  part[tile, wing]: false
  part[t1, west]: true
  part[t2, west]: true
  part[t3, east]: true
  part[t4, east]: true
  pass[wing, tile]: false
  pass[east, t4]: true
goals: [{name: there, condition: "at[t3]"}]
actions:
  - name: step
    parameters: {a: tile, b: tile, w: wing}
    precondition: at[a] and part[b, w] and open[w]
    postcondition: at[a] = false, at[b] = true
  - name: swipe
    parameters: {w: wing, t: tile}
    precondition: at[t] and pass[w, t]
    postcondition: open[w] = true
)";
}

TEST(ExplanationsTest, SizeDoesNotChangeTheReason) {
  const v1::GoalVerdict small = Example(Museum(4)).Explain().goals(0);
  EXPECT_THAT(small.explanation(), HasSubstr("needs `open[east]`"));
  for (const int tiles : {102, 3000}) {
    EXPECT_EQ(Example(Museum(tiles)).Explain().goals(0).explanation(), small.explanation());
  }
}

// The fourth room is locked, which grounding does not see.
std::string Corridor(int rooms) {
  std::string names = "r0";
  std::string doors;
  for (int room = 1; room < rooms; ++room) {
    absl::StrAppend(&names, ", r", room);
    absl::StrAppend(&doors, "  door[r", room - 1, ", r", room, "]: true\n");
  }
  return "name: Corridor\ntypes: {room: [" + names + "]}\nstate:\n" + doors + R"(
  door[room, room]: false
  at: {type: room, initial: r0}
  locked[room]: false
  locked[r3]: true
  approved[room]: {initial: false, external: true}
goals: [{name: there, condition: at == r4}]
actions:
  - name: go
    parameters: {a: room, b: room}
    precondition: at == a and door[a, b] and not locked[b]
    postcondition: at = b
  - name: unlock
    parameters: {r: room}
    precondition: approved[r]
    postcondition: locked[r] = false
)";
}

TEST(ExplanationsTest, NorDoesItHideWhatMustBeFalse) {
  const std::string small = Example(Corridor(5)).Explain().goals(0).explanation();
  EXPECT_THAT(small, HasSubstr("`unlock(r3)` needs `approved[r3]`"));
  EXPECT_EQ(Example(Corridor(300)).Explain().goals(0).explanation(), small);
}

TEST(ExplanationsTest, AStepServesOnlyWhatItHelps) {
  for (const char* drain : {"energy -= 10", "energy = max(0, energy - 10)", "energy = 40",
                            "energy = floor(energy / 2)", "energy -= 5 * logs + 5"}) {
    const v1::Plan plan = Example(absl::StrCat(R"(
name: Worker
state: {energy: 100, logs: 0}
goals: [{name: fresh, condition: energy >= 30}, {name: wood, condition: logs >= 1}]
actions: [{name: chop, postcondition: "logs += 1; )",
                                               drain, "\"}]"))
                              .Explain();
    EXPECT_THAT(plan.steps(0).serves_goals(), ElementsAre("wood")) << drain;
    EXPECT_THAT(plan.steps(0).serves_steps(), IsEmpty());
    EXPECT_EQ(plan.goals(0).explanation(), "It holds already.");
  }
}

TEST(ExplanationsTest, ADrainDoesNotServeTheStepThatMakesUpForIt) {
  const v1::Plan plan = Example(R"(
name: Worker
state: {energy: 35, logs: 0, evening: false}
goals: [{name: fresh, condition: energy >= 30}, {name: wood, condition: logs >= 1}]
actions:
  - {name: chop, precondition: not evening, postcondition: 'logs += 1; energy = max(0, energy - 10)'}
  - {name: rest, postcondition: 'evening = true; energy = min(100, energy + 20)'}
)")
                            .Explain();
  ASSERT_EQ(StepsOf(plan), "chop, rest");
  EXPECT_THAT(plan.steps(0).serves_goals(), ElementsAre("wood"));
  EXPECT_THAT(plan.steps(1).serves_goals(), ElementsAre("fresh"));
}

TEST(PlanOptionsTest, BadOptionsAreRefusedByName) {
  const Example soldier(kSoldier);
  const auto error = [&](const v1::PlanOptions& options) {
    const absl::Status status = ReadPlanOptions(options, soldier.world()).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    return std::string(status.message());
  };
  v1::PlanOptions options;
  options.set_strategy(static_cast<v1::Strategy>(9));
  EXPECT_THAT(error(options), HasSubstr("strategy 9"));
  options.Clear();
  options.set_effort(-1);
  EXPECT_THAT(error(options), HasSubstr("effort"));
  options.Clear();
  options.add_goals()->set_name("g");
  options.mutable_goals(0)->set_condition("amo > 1");
  EXPECT_THAT(error(options), HasSubstr("`amo`"));
}

TEST(ExplanationsTest, AStepThatSetsWhatTheNextOneFlipsServesOnlyThatOne) {
  const v1::Plan plan = Example(R"(
name: Switch
state: {lit: true, wired: false, tried: false, done: false}
goals: [{name: done, condition: done}]
actions:
  - {name: wire, postcondition: "lit = false, wired = true"}
  - {name: flip, precondition: wired, postcondition: "lit = !lit, tried = true"}
  - {name: read, precondition: lit and tried, postcondition: done = true}
)")
                            .Explain();
  ASSERT_EQ(plan.steps_size(), 3);
  EXPECT_THAT(plan.steps(0).serves_steps(), testing::ElementsAre(2));
}

TEST(ExplanationsTest, ANumberThatCancelsOutIsNoBound) {
  const v1::Plan plan = Example(R"(
name: Vain
state: {a: 0, b: 0}
goals: [{name: g, condition: a + b != a}]
actions: [{name: up, precondition: a < 5, postcondition: a += 3}]
)")
                            .Explain();
  EXPECT_EQ(plan.goals(0).obstacle().kind(), v1::OBSTACLE_KIND_NOT_ESTABLISHED);
}

}  // namespace
}  // namespace surefoot
