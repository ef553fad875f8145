// Plans through unknowns, by example and against a search of every answer.

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "planner/semantics/evaluate.h"
#include "tests/search/example.h"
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

std::vector<Slot> StillToObserve(const Call& call, const State& state) {
  std::vector<Slot> slots = Observed(call, state);
  std::erase_if(slots, [&](Slot slot) { return state.Get(slot).known(); });
  return slots;
}

// The state after the step but for what it observes, if a plan may take it.
std::optional<State> Take(const Call& call, const State& state) {
  const Changes predicted = Predict(call, state);
  const bool observes = !state.world().role().actions[call.action].observes.empty();
  if (IsStale(call, state, predicted) || (observes && StillToObserve(call, state).empty())) {
    return std::nullopt;
  }
  State after = state;
  after.Apply(predicted);
  after.Apply(Forgotten(call, state));
  return after;
}

std::vector<State> EveryAnswer(const State& state, std::span<const Slot> slots) {
  if (slots.empty()) return {state};
  const Variable& variable = state.world().VariableOf(slots[0]);
  std::vector<Value> values;
  if (variable.type == Type::kBool) values = {Value::Bool(false), Value::Bool(true)};
  for (int n = 0; n <= 4 && variable.type == Type::kInt; ++n) values.push_back(Value::Int(n));
  for (const std::string& text : variable.values) values.push_back(Value::String(text));
  std::vector<State> states;
  for (const State& rest : EveryAnswer(state, slots.subspan(1))) {
    for (const Value& value : values) states.emplace_back(rest).Set(slots[0], value);
  }
  return states;
}

// By set of goals, as bits: the least cost of reaching them, with the best answers.
std::map<unsigned, double> LeastCosts(const State& start) {
  const Role& role = start.world().role();
  std::map<unsigned, double> least;
  std::multimap<double, State> frontier = {{0, start}};
  std::set<std::string> seen;
  for (; !frontier.empty(); frontier.erase(frontier.begin())) {
    const auto& [cost, state] = *frontier.begin();
    std::string fingerprint;
    state.ForEach([&](Slot slot, const Value& value) {
      if (value.known()) fingerprint += start.world().SlotName(slot) + ToString(value);
    });
    if (!seen.insert(fingerprint).second) continue;
    const unsigned holding =
        (Holds(role.goals[0], state) ? 1 : 0) | (Holds(role.goals[1], state) ? 2 : 0);
    for (const unsigned part : {0U, 1U, 2U, 3U}) least.try_emplace(holding & part, cost);
    for (Call call; call.action < std::ssize(role.actions); ++call.action) {
      const std::optional<State> after = Take(call, state);
      if (!after) continue;
      for (State& next : EveryAnswer(*after, StillToObserve(call, state))) {
        frontier.emplace(cost + *CostOf(call, state), std::move(next));
      }
    }
  }
  return least;
}

// Returns how many values the plan assumes.
int CheckAgainstEveryAnswer(const State& start, const Plan& plan, bool computes) {
  State state = start;
  int assumed = 0;
  for (const PlannedStep& step : plan.steps) {
    std::vector<Slot> slots;
    for (const Change& change : step.assumed) slots.push_back(change.slot);
    EXPECT_TRUE(slots == StillToObserve(step.call, state));
    state = Take(step.call, state).value();
    for (const auto& [slot, value] : step.assumed) state.Set(slot, value);
    assumed += static_cast<int>(slots.size());
  }
  const std::map<unsigned, double> least = LeastCosts(start);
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
      EXPECT_FALSE(least.contains(one.verdict == Verdict::kConflict ? kept | bit : bit))
          << "a false proof";
    }
  }
  if (!computes) {
    EXPECT_EQ(plan.cost, least.at(kept));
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
    assumed += CheckAgainstEveryAnswer(example.state(), explained->plan, computes);
    ASSERT_FALSE(HasFailure()) << explained->message.DebugString();
  }
  EXPECT_GE(assumed, static_cast<int>(seeds.size() / 5));
}

}  // namespace
}  // namespace surefoot
