#include <random>

#include "gmock/gmock.h"
#include "planner/expressions/checker.h"
#include "planner/formats/role_yaml.h"
#include "planner/semantics/derivations.h"
#include "planner/semantics/evaluate.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

using testing::HasSubstr;

constexpr char kPipes[] = R"(
name: Pipes
types: {joint: [main, tee, sink], valve: {parent: joint, objects: [stop]}}
state:
  pipe[joint, joint]: false
  pipe[main, tee]: true
  pipe[tee, sink]: true
  pipe[sink, tee]: true
  open[joint]: true
  at: {type: joint, initial: tee}
  wood: 2
  ore: 0.5
derived:
  load: wood + ore
  here: at
  dry: count(not wet[j] for j in joint)
  wet:
    description: Water reaches it.
    parameters: {j: joint}
    value: j == main or open[j] and any(pipe[k, j] and wet[k] for k in joint)
)";

std::string ValueIn(const State& state, const std::string& text) {
  Checker checker(state.world().role().vocabulary, state.world().objects());
  std::optional<Expression> checked = checker.Condition(text);
  if (!checked) checked = checker.Number(text);
  return checked ? ToString(Evaluate(*checked, state)) : checker.mistakes().at(0).message;
}

std::string MistakesWith(const std::string& more) {
  return Shown(ReadRoleFile(kPipes + more, "r").diagnostics);
}

TEST(DerivedTest, FactsFollowTheState) {
  State state = StateOfRole(kPipes);
  EXPECT_EQ(ValueIn(state, "load"), "2.5");
  EXPECT_EQ(ValueIn(state, "wet[here] and here == tee"), "true");
  EXPECT_EQ(ValueIn(state, "dry"), "1");
  const State before = state;
  SetByName(state, "pipe[main, tee]", Value::Bool(false));
  EXPECT_EQ(ValueIn(state, "wet[sink]"), "false") << "a loop does not feed itself";
  EXPECT_EQ(ValueIn(before, "wet[sink]"), "true");
  SetByName(state, "pipe[main, tee]", Value());
  EXPECT_EQ(ValueIn(state, "wet[sink]"), "unknown");
  EXPECT_EQ(ValueIn(state, "wet[stop]"), "false");
}

TEST(DerivedTest, FactsFollowTheObjects) {
  State state = StateOfRole(kPipes);
  EXPECT_EQ(ValueIn(state, "dry"), "1");
  state.MoveTo(OrThrow(state.world().WithObjects({{"joint", {"attic"}}})));
  EXPECT_EQ(ValueIn(state, "dry"), "2");
}

TEST(DerivedTest, TheyReadBackFromYaml) {
  const v1::Role role = ReadRoleFile(kPipes, "r").definition;
  const v1::Role again = ReadRoleFile(WriteRoleYaml(role), "r").definition;
  ASSERT_EQ(again.derived_size(), 4);
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(again.derived(i).DebugString(), role.derived(i).DebugString());
}

TEST(DerivedTest, EachMistakeIsReportedOnce) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"  a: not a\n", "r:21:10: `a` depends on its own negation: a → not a"},
      {"  a: b or wet[tee]\n  b: not c\n  c: a\n", "its own negation: b → not c → a → b"},
      {"  a: not b\n  b: not a\n", "a → not b → a"},
      {"  a: all(open[j] for j in joint if a)\n", "its own negation"},
      {"  n: m + 1\n  m: n\n", "`n` is computed from itself: n → m → n"},
      {"  a: count(a for j in joint) > 0\n", "is computed from itself"},
      {"  a: known(a)\n", "is computed from itself"},
      {"  a: 'open[tee] ? a : 1'\n", "one branch is a bool"},
      {"  a: lod > 1\n  b: a\nfinish: b\n", "unknown name `lod`; did you mean `load`?"},
      {"  a: wet\n", "`wet` takes 1 key, but has 0 here; it is derived as `wet[joint]`"},
      {"  a: {parameters: {j: jont}, value: 'wet[j]'}\nfinish: a[tee]\n", "unknown type `jont`"},
      {"  a: {parameters: {load: joint}, value: true}\n", "`load` is already a derived fact"},
      {"  a: {parameters: {j: joint}}\n", "`a` has no value"},
      {"  a[joint]: true\nfinish: a[tee]\n", "has parameters, not keys"},
      {"  wood: 1\n", "`wood` is already a variable"},
      {"  sink: at\n", "`sink` names both an object and a fact"},
      {"finish: any(open[load] for load in joint)\n", "`load` already means something here"},
      {"actions: [{name: a, postcondition: load = 1}]\n", "`load` is derived"},
      {"actions: [{name: a, observes: [wet]}]\n", "`wet` is derived"},
      {"actions: [{name: a, forgets: ['wet[tee]']}]\n", "`wet` is derived"}};
  for (const auto& [more, expected] : cases) {
    const std::string shown = MistakesWith(more);
    EXPECT_THAT(shown, HasSubstr(expected));
    EXPECT_THAT(shown, testing::Not(HasSubstr("\n")));
  }
  EXPECT_THAT(Shown(ReadRoleFile("name: M\nstate: {mood: {values: [calm]}}\nderived: {m: mood}\n"
                                 "finish: m == 'clam'",
                                 "r")
                        .diagnostics),
              HasSubstr("is not a value of `mood`"));
  EXPECT_EQ(MistakesWith("  a: not not a or load > 1\n"), "");
  EXPECT_THAT(StateOfRole(kPipes).world().FindSlot("wet[tee]").status().message(),
              HasSubstr("`wet` is derived"));
}

TEST(DerivedTest, AChainOfFactsCountsTowardTheDepth) {
  std::string chain = "  f0: wood\n";
  for (int i = 1; i < 2000; ++i)
    absl::StrAppend(&chain, "  f", i, ": f", i - 1, " + f", i - 1, "\n");
  EXPECT_THAT(MistakesWith(chain), HasSubstr("is over 500 deep"));
  chain.resize(chain.find("  f61:"));
  EXPECT_EQ(ValueIn(StateOfRole(kPipes + chain), "f60"), absl::StrCat(int64_t{1} << 61));
}

TEST(DerivedTest, TheGuardShowsWhatAFactWouldBecome) {
  const State state = StateOfRole(absl::StrCat(kPipes, R"(
invariants: [dry <= 2]
actions: [{name: shut, parameters: {j: joint}, postcondition: "open[j] = false"}]
)"));
  const Call harmless = CallOf(state, "shut sink");
  EXPECT_FALSE(IsStale(harmless, state, Predict(harmless, state)));
  const Call call = CallOf(state, "shut tee");
  EXPECT_EQ(WhyStale(call, state, Predict(call, state)),
            "it would break the invariant `dry <= 2` (dry would go from 1 to 3)");
}

ObjectsByType ManyJoints(int count) {
  ObjectsByType objects;
  for (int i = 0; i < count; ++i) objects["joint"].push_back(absl::StrCat("j", i));
  return objects;
}

TEST(DerivedTest, ALongPipeTakesWorkByItsLinks) {
  constexpr int kJoints = 20'000;
  State state = StateOfRole(kPipes, ManyJoints(kJoints));
  SetByName(state, "pipe[main, j0]", Value::Bool(true));
  for (int i = 1; i < kJoints; ++i) {
    SetByName(state, absl::StrCat("pipe[j", i - 1, ", j", i, "]"), Value::Bool(true));
  }
  EXPECT_EQ(ValueIn(state, absl::StrCat("wet[j", kJoints - 1, "] and dry == 1")), "true");
}

TEST(DerivedTest, PastTheLimitOfWorkNoStepIsAllowed) {
  const State state = StateOfRole(absl::StrCat(kPipes, R"(
  crowded: any(a != b and wood > 9 and ore + ore * ore / ore - ore > 9 for a in joint for b in joint)
invariants: [not crowded]
actions: [{name: chop, postcondition: wood += 9}]
)"),
                                  ManyJoints(100'000));
  const Call call = CallOf(state, "chop");
  const DerivationWatch watch;
  EXPECT_EQ(WhyStale(call, state, {}),
            "working out `crowded` takes over 10000000 operations in this state");
  EXPECT_TRUE(watch.met_limit());
  EXPECT_TRUE(IsStale(call, state, {}));
  EXPECT_EQ(ValueIn(state, "wet[sink]"), "true") << "a smaller question is still answered";
}

// In a shape, `F` is a fact, `K` a bound joint, `R` a rule, and `Q` a rule for each joint `N`.
std::string RandomRule(int depth, int bound, std::mt19937_64& random) {
  static const std::vector<std::string> kShapes = {
      "F[K]",
      "F[K]",
      "pipe[K, K]",
      "pipe[K, K]",
      "not pipe[K, main]",
      "open[K]",
      "pipe[at, K]",
      "(R and R)",
      "(R and R)",
      "(R or R)",
      "any(Q)",
      "any(Q if pipe[N, K])",
      "all(Q)",
      "all(Q if pipe[K, N] or pipe[N, N])",
      "(open[K] ? R : R)",
      "(R or sum(1 for s in joint if pipe[s, K]) > 1)"};
  constexpr size_t kLeaves = 7;
  const std::string next = absl::StrCat("k", bound);
  std::string text;
  for (const char c : kShapes[random() % (depth == 0 ? kLeaves : kShapes.size())]) {
    if (c == 'F') {
      text += random() % 2 == 0 ? "f" : "g";
    } else if (c == 'K' || c == 'N') {
      text += c == 'N' ? next : absl::StrCat("k", random() % bound);
    } else if (c == 'R') {
      text += RandomRule(depth - 1, bound, random);
    } else if (c == 'Q') {
      text += RandomRule(depth - 1, bound + 1, random);
      absl::StrAppend(&text, " for ", next, random() % 4 == 0 ? " in valve" : " in joint");
    } else {
      text += c;
    }
  }
  return text;
}

// The slow way: the facts are variables that start false, and a step applies the rules to them.
TEST(DerivedTest, RandomRulesHaveTheirLeastSolution) {
  const std::string head = R"(
name: Random
types: {joint: [main, a, b], valve: {parent: joint, objects: [c, d]}}
state:
  at: {type: joint}
  pipe[joint, joint]: false
  open[joint]: true
)";
  const std::vector<std::string> joints = {"main", "a", "b", "c", "d"};
  const std::vector<Value> values = {Value::Bool(true), Value::Bool(true), Value::Bool(false), {}};
  for (uint64_t seed = 0; seed < 400; ++seed) {
    std::mt19937_64 random(seed);
    const std::string f = RandomRule(3, 1, random);
    const std::string g = RandomRule(3, 1, random);
    SCOPED_TRACE(absl::StrCat("f: ", f, "\ng: ", g));
    State fast =
        StateOfRole(absl::StrCat(head, "derived:\n  f: {parameters: {k0: joint}, value: '", f,
                                 "'}\n  g: {parameters: {k0: joint}, value: '", g, "'}\n"));
    State slow = StateOfRole(absl::StrCat(
        head,
        "  f[joint]: false\n  g[joint]: false\nactions: [{name: apply, postcondition: 'f[k0] = ", f,
        " for k0 in joint; g[k0] = ", g, " for k0 in joint'}]\n"));
    for (int change = 0; change < 12; ++change) {
      const std::string& joint = joints[random() % joints.size()];
      const std::string name =
          change < 3 ? "open[" + joint + "]"
                     : absl::StrCat("pipe[", joint, ", ", joints[random() % joints.size()], "]");
      const Value& value = values[random() % values.size()];
      for (State* state : {&fast, &slow}) {
        SetByName(*state, name, value);
        if (seed % 2 == 0) SetByName(*state, "at", Value::String(joint));
      }
    }
    for (size_t round = 0; round < 4 * joints.size(); ++round) {
      slow.Apply(Predict(CallOf(slow, "apply"), slow));
    }
    for (const std::string& joint : joints) {
      for (const std::string& entry : {"f[" + joint + "]", "g[" + joint + "]"}) {
        ASSERT_EQ(ValueIn(fast, entry), ValueIn(slow, entry)) << entry << ", seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace surefoot
