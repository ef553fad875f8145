// Grounding against trying every tuple, on random roles.

#include <algorithm>
#include <map>
#include <random>

#include "gtest/gtest.h"
#include "planner/compile/grounding/grounding.h"
#include "planner/semantics/evaluate.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

// Each capital letter stands for one of its shapes: a condition (C), a fact (F), an effect (E), a
// thing (T) or a box (B). The first of each needs no deeper C.
using Grammar = std::map<char, std::vector<std::string>>;

// Facts only become true, and the rest is unchanging, so that grounding is exact.
const Grammar kMonotone = {
    {'C',
     {"F", "F", "(C and C)", "(F or F)", "T != T", "T == T", "not fixed[T, T]", "size[T] > 1",
      "any(p[q] and r[q, T] for q in thing)", "not wall[T]"}},
    {'F', {"p[T]", "r[T, T]", "fixed[T, T]", "held[B]", "flag", "rare[T, B, T]"}},
    {'E',
     {"p[T] = true", "r[T, T] = true if F", "held[q] = true for q in box if r[q, T]",
      "flag = true if C"}},
    {'T', {"a", "b", "c", "a", "b", "t1", "b0"}},
    {'B', {"c", "b1"}},
};

const Grammar kAnything = {
    {'C',
     {"F", "(C and C)", "(C or C)", "(not C)", "T == T", "T != T", "F == (C)", "F != false",
      "size[T] <= n", "2 > size[T]", "gap[T] < n", "(C ? C : C)", "T in [T, T]",
      "any(p[q] and r[q, T] for q in thing)", "all(fixed[q, T] or held[q] for q in box)"}},
    {'F', {"p[T]", "r[T, T]", "fixed[T, T]", "held[B]", "flag", "wall[T]", "maybe[T]"}},
    {'E',
     {"p[T] = C", "r[T, T] = true", "r[T, T] = false if C", "at = T", "inside[T] = B if C",
      "held[k] = not held[k] for k in box if C", "n += 1", "flag = true", "maybe[T] = true"}},
    {'T', {"a", "b", "c", "t1", "b0", "at", "inside[a]", "home[b]", "(flag ? a : at)"}},
    {'B', {"c", "b1", "inside[b]"}},
};

// Actions change the entries that are joined for differing from their default.
const Grammar kChangingEntries = {
    {'C',
     {"F", "F", "F", "(C and C)", "(C or C)", "(not C)", "any(size[q] > 1 and F for q in thing)"}},
    {'F',
     {"size[T] > 1", "size[T] != 1", "1 > size[T]", "size[T] == 1", "gap[T] > n", "not wall[T]",
      "wall[T] == false", "gap[T] <= size[T]", "known(gap[T])", "known(size[T])"}},
    {'E',
     {"size[T] += 1", "size[T] -= 1 if C", "size[T] = 1", "size[T] = gap[T]", "gap[T] += 1",
      "gap[T] = 2", "gap[k] = size[k] for k in box if C", "wall[T] = false", "wall[T] = true",
      "wall[T] = C", "at = T"}},
    {'T', {"a", "b", "c", "t1", "b0", "at", "home[b]"}},
};

class RandomRoles {
 public:
  RandomRoles(const Grammar& grammar, uint64_t seed) : grammar_(grammar), random_(seed) {}

  State NewState() {
    std::string yaml = R"(
name: Random
types: {thing: [t0, t1], box: {parent: thing, objects: [b0, b1]}}
state:
  p[thing]: false
  r[thing, thing]: false
  fixed[thing, thing]: false
  rare[thing, box, thing]: false
  held[box]: false
  wall[thing]: true
  maybe[thing]: {type: bool}
  flag: false
  n: 0
  size[thing]: 1
  gap[thing]: {type: int}
  at: {type: thing, initial: t0}
  inside[thing]: {type: box, initial: b0}
  home[thing]: {type: thing}
actions:
)";
    for (int action = 0; action < 4; ++action) {
      absl::StrAppend(&yaml, "- name: a", action, "\n  parameters: {a: thing, b: thing, c: box}\n",
                      "  precondition: '", Expand("C and C", 2), "'\n  postcondition: '",
                      Expand("E", 2), "'\n");
    }
    State state = StateOfRole(yaml);
    for (int i = 0; i < 30; ++i) Disturb(state);
    return state;
  }

  // Gives a random slot a random value.
  void Disturb(State& state) {
    const World& world = state.world();
    const auto pick = [&](ObjectTypeId type) {
      return *std::next(world.ObjectsOf(type).begin(), Below(world.ObjectsOf(type).size()));
    };
    const VariableId id = Below(world.role().vocabulary.variables.size());
    const Variable& variable = world.role().vocabulary.variables[id];
    Arguments keys;
    for (const ObjectTypeId key : variable.keys) keys.push_back(pick(key));
    Value value = variable.type == Type::kInt ? Value::Int(Below(4)) : Value::Bool(Below(3) > 0);
    if (variable.type == Type::kString) {
      value = Value::String(world.ObjectName(pick(variable.object_type)));
    }
    state.Set(world.SlotOf(id, keys), Below(10) == 0 ? Value() : value);
  }

  int Below(size_t bound) { return static_cast<int>(random_() % bound); }

 private:
  std::string Expand(const std::string& shape, int depth) {
    std::string text;
    for (const char c : shape) {
      const auto rule = grammar_.find(c);
      if (rule == grammar_.end()) {
        text += c;
      } else {
        const int choice = c == 'C' && depth <= 0 ? 0 : Below(rule->second.size());
        text += Expand(rule->second[choice], depth - 1);
      }
    }
    return text;
  }

  const Grammar& grammar_;
  std::mt19937_64 random_;
};

// By trying every tuple, in the order that Grounding promises.
std::vector<Call> ApplicableCalls(const State& state) {
  std::vector<Call> calls;
  const std::vector<Action>& actions = state.world().role().actions;
  for (ActionId action = 0; action < std::ssize(actions); ++action) {
    std::vector<ObjectTypeId> types;
    for (const Parameter& parameter : actions[action].parameters) types.push_back(parameter.type);
    Call call = {action};
    state.world().ForEachTuple(types, call.arguments, [&] {
      if (!IsStale(call, state, {})) calls.push_back(call);
      return true;
    });
  }
  return calls;
}

bool Precedes(const Call& a, const Call& b) {
  return std::tie(a.action, a.arguments) < std::tie(b.action, b.arguments);
}

TEST(RandomRolesTest, FindsExactlyTheCallsOfAMonotoneRole) {
  size_t total = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    State state = RandomRoles(kMonotone, seed).NewState();
    const Grounding grounding = OrThrow(Grounding::Create(state));
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Call& call : ApplicableCalls(state)) {
        for (const auto& [slot, value] : Predict(call, state)) {
          if (!value.is_true()) continue;  // An unknown condition predicts an unknown.
          grew = grew || !state.Get(slot).is_true();
          state.Set(slot, value);
        }
      }
    }
    ASSERT_TRUE(grounding.calls() == ApplicableCalls(state)) << "seed " << seed;
    total += grounding.calls().size();
  }
  EXPECT_GT(total, 3000);
}

void ExpectNoCallMissedWhereCovered(const Grammar& grammar, int least_steps) {
  int steps = 0;
  int covered_reports = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    RandomRoles random(grammar, seed);
    State state = random.NewState();
    const Grounding grounding = OrThrow(Grounding::Create(state));
    for (int turn = 0; turn < 20; ++turn) {
      ASSERT_TRUE(grounding.Covers(state)) << "seed " << seed;
      const std::vector<Call> calls = ApplicableCalls(state);
      ASSERT_TRUE(std::ranges::includes(grounding.calls(), calls, Precedes)) << "seed " << seed;
      if (!calls.empty()) {
        state.Apply(Predict(calls[random.Below(calls.size())], state));
        ++steps;
      }
      State reported = state;
      random.Disturb(reported);
      if (grounding.Covers(reported)) {
        state = reported;
        ++covered_reports;
      }
    }
  }
  EXPECT_GT(steps, least_steps);
  EXPECT_GT(covered_reports, 1500);
}

TEST(RandomRolesTest, MissesNoCallInAnyStateThatItCovers) {
  ExpectNoCallMissedWhereCovered(kAnything, 3000);
}

TEST(RandomRolesTest, MissesNoCallWhenJoinedEntriesChange) {
  ExpectNoCallMissedWhereCovered(kChangingEntries, 2000);
}

}  // namespace
}  // namespace surefoot
