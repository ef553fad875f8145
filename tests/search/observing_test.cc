// Plans through unknowns, by example and against a search of every answer.

#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"
#include "tests/search/exhaustive.h"
#include "tests/search/explanation_checker.h"
#include "tests/search/seeds.h"

namespace surefoot {
namespace {

using ::testing::ElementsAre;

constexpr char kRefund[] = R"(
name: Refund
state:
  amount: {type: int}
  order: {type: json}
  decision: {values: [approved, rejected], external: true}
  paid: false
  closed: false
goals: [{name: closed, condition: closed}]
actions:
  - {name: pay, precondition: not paid and (amount <= 100 or decision == "approved"), postcondition: paid = true}
  - {name: close, precondition: paid or decision == "rejected", postcondition: closed = true}
  - {name: lookUp, observes: [amount, order]}
  - {name: ask, precondition: amount > 100, observes: [decision], within: 72h, cost: 2}
)";

TEST(ObservingTest, AssumesWhatMakesThePlanCheapest) {
  const v1::Plan plan = Example(kRefund).Explain();
  EXPECT_EQ(StepsOf(plan), "lookUp, pay, close");
  EXPECT_FALSE(plan.optimal());
  EXPECT_TRUE(plan.steps(0).predicted().empty());
  ASSERT_EQ(plan.steps(0).assumed().size(), 1U);
  EXPECT_LE(plan.steps(0).assumed().at("amount").int_value(), 100);
}

TEST(ObservingTest, NeverAsksAgainForWhatIsKnown) {
  Example refund(kRefund);
  refund.Set("amount", Value::Int(500));
  EXPECT_EQ(StepsOf(refund.Explain()), "ask, close");
  const v1::Plan plan = refund.Explain({.excluded = {refund.CallOf("ask")}});
  EXPECT_EQ(VerdictsOf(plan), "closed UNREACHABLE");
  EXPECT_THAT(plan.goals(0).waits_for(), ElementsAre("decision"));
  EXPECT_TRUE(plan.goals(0).lacks_calls());
}

TEST(ObservingTest, CountsOnAnAnswerThatIsAwaited) {
  Example refund(kRefund);
  const Slot decision = refund.world().FindSlot("decision").value();
  refund.Set("amount", Value::Int(500));
  const auto explained = PlanAndExplain(refund.planner(), refund.state(), {.awaited = {decision}});
  EXPECT_EQ(StepsOf(explained->message), "close");
  EXPECT_FALSE(explained->plan.optimal);
  ASSERT_EQ(explained->plan.assumed.size(), 1U);
  EXPECT_EQ(explained->plan.assumed[0].value, Value::String("rejected"));
}

TEST(ObservingTest, GoesAsEarlyAsItsTiesAllow) {
  const Example role(R"(
name: Surgeon
state: {open: false, fit: {type: bool}, done: false}
goals: [{name: done, condition: done}]
actions:
  - {name: cut, postcondition: open = true}
  - {name: mend, precondition: open and fit, postcondition: done = true}
  - {name: test, observes: fit}
)");
  EXPECT_EQ(StepsOf(role.Explain()), "test, cut, mend");
  EXPECT_EQ(VerdictsOf(role.Explain({.goals = role.Goals({"fit"})})), "g1 PLANNED");
  EXPECT_EQ(
      VerdictsOf(role.Explain({.goals = role.Goals({"fit"}), .excluded = {role.CallOf("test")}})),
      "g1 UNKNOWN");
}

TEST(ObservingTest, ObservesEntriesAndWholeVariables) {
  const Example role(R"(
name: Scout
types: {door: [north, south]}
state: {"open[door]": {type: bool}}
actions:
  - {name: peek, parameters: {d: door}, observes: ["open[d]"], cost: 2}
  - {name: survey, observes: [open], cost: 3}
)");
  const auto steps_for = [&](const char* goal) {
    return StepsOf(role.Explain({.goals = role.Goals({goal})}));
  };
  EXPECT_EQ(steps_for("open[south]"), "peek south");
  EXPECT_EQ(steps_for("all(open[d] for d in door)"), "survey");
}

TEST(ObservingTest, LooksWhenNoAssumedValueHelpsButAnotherMay) {
  Example role(R"(
name: Safe
state: {code: {type: int}, open: false}
goals: [{name: open, condition: open}]
actions:
  - {name: read, observes: [code]}
  - {name: dial, precondition: code * code == 1764, postcondition: open = true}
)");
  const v1::Plan plan = role.Explain();
  EXPECT_EQ(StepsOf(plan), "read");
  EXPECT_EQ(VerdictsOf(plan), "open LIMIT_REACHED");
  EXPECT_EQ(StepsOf(role.Set("code", Value::Int(42)).Explain()), "dial");
  EXPECT_EQ(VerdictsOf(role.Set("code", Value::Int(7)).Explain()), "open UNREACHABLE");
}

TEST(ForgettingTest, LetsARoleAskAgain) {
  Example role(R"(
name: Leaflet
state: {drafts: 1, review: {values: [good, bad], initial: bad}, printed: false}
goals: [{name: printed, condition: printed}]
actions:
  - {name: draft, precondition: drafts < 3, postcondition: drafts += 1, forgets: [review]}
  - {name: send, precondition: drafts > 0, observes: [review]}
  - {name: print, precondition: review == "good", postcondition: printed = true}
)");
  EXPECT_EQ(StepsOf(role.Explain()), "draft, send, print");
  EXPECT_EQ(VerdictsOf(role.Set("drafts", Value::Int(3)).Explain()), "printed UNREACHABLE");
}

TEST(ObservingTest, AnUnwelcomeAnswerIsExplained) {
  const Example role(R"(
name: Triage
state: {kind: {values: [refund, fraud], initial: fraud}, paid: false}
goals: [{name: paid, condition: paid}]
actions:
  - {name: classify, observes: [kind]}
  - {name: pay, precondition: kind == "refund", postcondition: paid = true}
)");
  EXPECT_THAT(
      role.Explain().goals(0).explanation(),
      ::testing::HasSubstr("`pay` needs `kind == \"refund\"`, which no action can bring about. "
                           "`classify` observes `kind` only while it is unknown."));
}

// Small roles that observe and forget. With `computes`, plans also do sums with what they observe.
std::string RandomObservingRole(uint64_t seed, bool computes) {
  std::mt19937_64 random(seed);
  const auto pick = [&](const std::vector<std::string>& texts) {
    return texts[random() % texts.size()];
  };
  std::vector<std::string> tests = {
      "a",        "not a",    "b",        "not b",  "c",     "not c",  "f[p]",     "not f[q]",
      "k == 'x'", "k != 'y'", "k == 'z'", "n <= 1", "n > 1", "n == 3", "known(n)", "not known(a)"};
  if (computes) tests.insert(tests.end(), {"n * n == 4", "n + n > 5", "f[p] != f[q]"});
  const auto condition = [&] {
    std::string text = pick(tests);
    if (random() % 2 == 0) text += pick({" and ", " and ", " or "});
    return text.back() == ' ' ? text + pick(tests) : text;
  };
  std::string yaml = "name: Random\ntypes: {t: [p, q]}\nstate:\n  c: false\n";
  yaml += "  a: " + pick({"{type: bool}", "false"});
  yaml += "\n  b: " + pick({"{type: bool}", "true"});
  yaml += "\n  k: {values: [x, y, z]" + pick({"}", ", initial: y}"});
  yaml += "\n  n: " + pick({"{type: int}", "0"});
  yaml += "\n  f[t]: {type: bool}\n";
  if (random() % 3 == 0) yaml += "invariants: [\"" + condition() + "\"]\n";
  yaml += "goals:\n  - {name: g0, priority: HIGH, condition: \"" + condition();
  yaml += "\"}\n  - {name: g1, condition: \"" + condition() + "\"}\nactions:\n";
  for (int action = 0; action < 7; ++action) {
    std::vector<std::string> names = {"a", "b", "k", "n", "f[p]", computes ? "f" : "f[q]"};
    if (computes) names.erase(names.begin() + 4);
    std::ranges::shuffle(names, random);
    absl::StrAppend(&yaml, "  - {name: act", action, ", cost: ", 1 + random() % 3);
    if (random() % 3 != 0) yaml += ", precondition: \"" + condition() + "\"";
    if (random() % 2 == 0) {
      yaml += ", observes: ['" + names[0] + (random() % 3 == 0 ? "', '" + names[1] : "") + "']";
    }
    if (random() % 4 == 0) yaml += ", forgets: ['" + names[2] + "']";
    const std::map<std::string, std::string> values = {
        {"a", "true"}, {"b", "false"}, {"k", "'z'"}, {"n", "2"}};
    const std::string own =
        values.contains(names[3]) ? names[3] + " = " + values.at(names[3]) : "c = false";
    yaml += ", postcondition: \"" + pick({own, "c = true"}) + "\"}\n";
  }
  return yaml;
}

// Returns how many values the plan assumes.
int CheckAgainstEveryAnswer(const State& start, const Exhaustive& truth, const Plan& plan,
                            bool computes) {
  State state = start;
  int assumed = 0;
  for (const PlannedStep& step : plan.steps) {
    std::vector<Slot> slots;
    slots.reserve(step.assumed.size());
    for (const Change& change : step.assumed) slots.push_back(change.slot);
    EXPECT_TRUE(slots == StillToObserve(step.call, state));
    EXPECT_TRUE(TakeStep(step.call, state, step.assumed));
    assumed += static_cast<int>(slots.size());
  }
  const Role& role = start.world().role();
  unsigned kept = 0;
  for (const GoalVerdict& one : plan.goals) {
    const unsigned bit = 1U << one.goal;
    if (IsKept(one.verdict)) {
      EXPECT_TRUE(Holds(role.goals[one.goal], state));
      kept |= bit;
    } else if (one.verdict == Verdict::kUnknown) {
      EXPECT_FALSE(Evaluate(role.goals[one.goal].condition, start).known());
    } else if (one.verdict == Verdict::kLimitReached) {
      EXPECT_TRUE(computes) << "undecided";
    } else {
      EXPECT_FALSE(truth.LeastCost(one.verdict == Verdict::kConflict ? kept | bit : bit))
          << "a false proof";
    }
  }
  if (!computes) {
    EXPECT_EQ(plan.cost, truth.LeastCost(kept));
    EXPECT_EQ(plan.optimal, assumed == 0);
  }
  return assumed;
}

TEST(ObservingTest, AgreesWithASearchOfEveryAnswer) {
  int assumed = 0;
  const auto seeds = Seeds(500);
  for (const uint64_t seed : seeds) {
    const bool computes = seed % 3 == 0;
    const std::string yaml = RandomObservingRole(seed, computes);
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << yaml);
    const Example example(yaml);
    const auto explained = PlanAndExplain(example.planner(), example.state());
    ASSERT_TRUE(explained.ok()) << explained.status();
    const Exhaustive truth(example.state(), {}, SIZE_MAX);
    assumed += CheckAgainstEveryAnswer(example.state(), truth, explained->plan, computes);
    CheckObstacles(example.state(), {}, truth, *explained);
    CheckServices(example.state(), *explained, /*is_monotone=*/!computes);
    ASSERT_FALSE(HasFailure()) << explained->message.DebugString();
  }
  EXPECT_GE(assumed, static_cast<int>(seeds.size() / 5));
}

}  // namespace
}  // namespace surefoot
