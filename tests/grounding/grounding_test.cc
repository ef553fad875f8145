#include "planner/compile/grounding/grounding.h"

#include "gmock/gmock.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Rooms r0, r1… with a way from each to the next, but for the last two.
State Corridor(int rooms, const std::string& precondition, const std::string& postcondition) {
  std::vector<std::string> names(rooms);
  for (int i = 0; i < rooms; ++i) names[i] = absl::StrCat("r", i);
  State state = StateOfRole(absl::StrCat(R"(
name: Corridor
types: {room: [r0]}
state:
  at: {type: room, initial: r0}
  seen[room]: false
  seen[r0]: true
  door[room, room]: false
  wall[room, room]: true
  width[room, room]: 0
  toll[room, room]: {type: int}
  gold: 5
  weather: fine
actions:
  - name: move
    parameters: {a: room, b: room}
    precondition: )",
                                         precondition, "\n    postcondition: ", postcondition),
                            {{"room", names}});
  for (int i = 0; i + 3 < rooms; ++i) {
    const std::string keys = absl::StrCat("[r", i, ", r", i + 1, "]");
    SetByName(state, "door" + keys, Value::Bool(true));
    SetByName(state, "wall" + keys, Value::Bool(false));
    SetByName(state, "width" + keys, Value::Int(2));
    SetByName(state, "toll" + keys, Value::Int(1));
  }
  return state;
}

std::vector<std::string> CallNames(const State& state) {
  const Grounding grounding = OrThrow(Grounding::Create(state));
  std::vector<std::string> names;
  names.reserve(grounding.calls().size());
  for (const Call& call : grounding.calls()) names.push_back(state.world().CallName(call));
  return names;
}

TEST(GroundingTest, ReachesOnlyWhatTheStateLeadsTo) {
  State state = Corridor(6, "seen[a] and door[a, b]", "seen[b] = true");
  EXPECT_THAT(CallNames(state), ElementsAre("move(r0, r1)", "move(r1, r2)", "move(r2, r3)"));
  SetByName(state, "door[r1, r2]", Value());
  EXPECT_THAT(CallNames(state), ElementsAre("move(r0, r1)"));
}

// Trying each of the million pairs would pass the limit on steps.
TEST(GroundingTest, JoinsEveryUsualWayToSayWhatIsAdjacent) {
  const std::vector<std::tuple<std::string, std::string, size_t>> cases = {
      {"seen[a] and door[a, b]", "seen[b] = true", 997},
      {"at == a and not wall[a, b]", "at = b", 997},
      {"a == at and width[at, b] > 1 and width[a, b] > 1", "at = b", 997},
      {"seen[a] == true and gold >= toll[a, b]", "seen[b] = true, gold -= 1", 997},
      {"seen[a] and (door[a, b] or door[b, a])", "seen[b] = true", 2 * 997},
      {"seen[a] and any(door[a, c] and door[c, b] for c in room)", "seen[b] = true", 498},
      {"width[a, b] > 0", "width[a, b] -= 1", 997},
      {"width[a, b] > 0", "width[a, b] -= 1, width[b, a] += 1", 2 * 997},
      {"toll[a, b] < gold", "toll[b, a] += 1", 997},
      {"toll[a, b] < gold", "toll[b, a] = 1", 2 * 997},
      {"known(toll[a, b])", "toll[b, a] = 1", 2 * 997},
      {"not wall[a, b]", "wall[b, a] = true", 997},
      {"not wall[a, b]", "wall[b, a] = false", 2 * 997},
      {"seen[a] and a == b", "seen[c] = true for c in room if door[a, c]", 998},
  };
  for (const auto& [precondition, postcondition, calls] : cases) {
    const auto grounding =
        Grounding::Create(Corridor(1000, precondition, postcondition), {.join_steps = 50'000});
    ASSERT_TRUE(grounding.ok()) << precondition;
    EXPECT_EQ(grounding->calls().size(), calls) << precondition;
  }
}

TEST(GroundingTest, RefusesPastEachLimit) {
  const State state = Corridor(3000, "gold > 0", "door[a, b] = true");
  const auto error = [&](const GroundingLimits& limits) {
    return Grounding::Create(state, limits).status().ToString();
  };
  EXPECT_THAT(error({.calls = 1000}),
              HasSubstr("RESOURCE_EXHAUSTED: the task is too large to "
                        "ground: it passed 1000 calls at the action `move`"));
  EXPECT_THAT(error({.calls = 50'000, .memory_bytes = 1 << 20}),
              HasSubstr("passed the memory limit of 1 MiB"));
  EXPECT_THAT(error({.calls = 5'000, .memory_bytes = 1 << 20}), HasSubstr("passed 5000 calls"));
  EXPECT_THAT(error({.join_steps = 1000}), HasSubstr("passed 1000 join steps"));
  EXPECT_THAT(Grounding::Create(Corridor(50, "gold > 0", "door[a, b] = true"), {.facts = 1000})
                  .status()
                  .ToString(),
              HasSubstr("passed 1000 facts"));
  int polls = 0;
  EXPECT_THAT(error({.interrupted = [&] { return ++polls == 3; }}), HasSubstr("CANCELLED"));
  EXPECT_EQ(polls, 3);
}

TEST(GroundingTest, KnowsWhichStatesItStillServes) {
  const State start = Corridor(6, "at == a and door[a, b] and width[a, b] > 0 and gold > 0",
                               "at = b, seen[b] = true, width[a, b] -= 1, toll[a, b] = 2");
  const Grounding grounding = OrThrow(Grounding::Create(start));
  const auto covers = [&](const char* name, const Value& value) {
    State state = start;
    SetByName(state, name, value);
    return grounding.Covers(state);
  };
  EXPECT_TRUE(covers("at", Value::String("r3")));
  EXPECT_TRUE(covers("seen[r2]", Value::Bool(true)));
  EXPECT_TRUE(covers("weather", Value::String("wet")));
  EXPECT_TRUE(covers("door[r0, r1]", Value::Bool(false)));
  EXPECT_TRUE(covers("width[r0, r1]", Value::Int(9)));
  EXPECT_TRUE(covers("width[r3, r4]", Value()));
  EXPECT_TRUE(covers("toll[r3, r4]", Value::Int(1)));
  EXPECT_FALSE(covers("width[r3, r4]", Value::Int(1)));
  EXPECT_FALSE(covers("door[r3, r4]", Value::Bool(true)));
  EXPECT_FALSE(covers("at", Value::String("r5")));
  EXPECT_FALSE(covers("gold", Value::Int(0)));
  EXPECT_FALSE(grounding.Covers(State(OrThrow(World::Create(start.world().shared_role())))));
}

}  // namespace
}  // namespace surefoot
