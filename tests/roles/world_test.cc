#include <limits>
#include <map>
#include <random>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "planner/expressions/limits.h"
#include "planner/semantics/messages.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

using testing::HasSubstr;

constexpr char kHouse[] = R"(
name: House
types: {vault: {parent: room, objects: [safe]}, room: [hall], key: []}
state:
  held[key]: false
  n: 1
  far[room, vault]: {type: double}
  far[hall,safe]: 2
  mood: {values: [calm, angry]}
  note: ''
  at: {type: vault}
  open[room]: false
actions: [{name: go, parameters: {to: room}}]
)";

template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  EXPECT_EQ(result.status().code(), absl::StatusCode::kInvalidArgument);
  return std::string(result.status().message());
}

template <typename T>
std::string LimitOf(const absl::StatusOr<T>& result) {
  EXPECT_EQ(result.status().code(), absl::StatusCode::kResourceExhausted);
  return std::string(result.status().message());
}

std::vector<std::string> Numbered(size_t count) {
  std::vector<std::string> names(count);
  for (size_t i = 0; i < count; ++i) names[i] = absl::StrCat("o", i);
  return names;
}

class WorldTest : public testing::Test {
 protected:
  absl::StatusOr<Changes> Report(const std::string& name, const Value& value) {
    StateMap report;
    report[name] = ToMessage(value);
    return ReadReport(report, world);
  }

  State state = StateOfRole(kHouse, {{"room", {"lab", "hall"}}, {"vault", {"box 2"}}});
  const World& world = state.world();
};

TEST_F(WorldTest, EveryEntryHasASlotOfItsOwnAndOneName) {
  std::set<Slot> slots;
  const std::vector<Variable>& variables = world.role().vocabulary.variables;
  for (VariableId id = 0; id < std::ssize(variables); ++id) {
    Arguments keys;
    world.ForEachTuple(variables[id].keys, keys, [&] {
      const Slot slot = world.SlotOf(id, keys);
      slots.insert(slot);
      EXPECT_EQ(slot.variable(), id);
      EXPECT_EQ(world.KeysOf(slot), keys);
      EXPECT_EQ(OrThrow(world.FindSlot(world.SlotName(slot))), slot);
      return true;
    });
  }
  EXPECT_EQ(slots.size(), 4 + 4 * 2 + 4);
  EXPECT_EQ(world.SlotName(OrThrow(world.FindSlot(" far [ lab,box 2 ]"))), "far[lab, box 2]");
}

TEST_F(WorldTest, AStateHoldsOnlyTheEntriesThatWereSet) {
  SetByName(state, "open[lab]", Value::Bool(true));
  EXPECT_EQ(state.Get(OrThrow(world.FindSlot("open[safe]"))), Value::Bool(false));
  StateMap written;
  WriteState(state, written);
  EXPECT_EQ(Shown(OrThrow(ReadReport(written, world)), world),
            "n=1 mood=unknown note=\"\" at=unknown far[hall, safe]=2.0 open[lab]=true");
}

TEST_F(WorldTest, AReportMayMixWholeNumbers) {
  EXPECT_EQ(Shown(OrThrow(Report("n", Value::Double(3))), world), "n=3");
  EXPECT_EQ(Shown(OrThrow(Report("far[lab,safe]", Value::Int(3))), world), "far[lab, safe]=3.0");
}

TEST_F(WorldTest, ABadReportNamesTheCause) {
  const Value yes = Value::Bool(true);
  EXPECT_EQ(ErrorOf(Report("mod", yes)), "the role has no variable `mod`; did you mean `mood`?");
  EXPECT_EQ(ErrorOf(Report("n", yes)), "`n` is an int, but `true` is a bool");
  EXPECT_THAT(ErrorOf(Report("n", Value::Double(0.5))), HasSubstr("is an int"));
  EXPECT_THAT(ErrorOf(Report("n", Value::Double(0x1p63))), HasSubstr("is an int"));
  EXPECT_THAT(ErrorOf(Report("n", Value::Double(std::numeric_limits<double>::infinity()))),
              HasSubstr("NaN or infinite"));
  EXPECT_THAT(ErrorOf(Report("mood", Value::String("angy"))), HasSubstr("did you mean `angry`?"));
  EXPECT_THAT(ErrorOf(Report("at", Value::String("hall"))), HasSubstr("not an object of type"));
  EXPECT_THAT(ErrorOf(Report("note", Value::String(Repeated("a", kMaxStringBytes + 1)))),
              HasSubstr("longer than"));
  EXPECT_THAT(ErrorOf(Report("open", yes)), HasSubstr("takes 1 key"));
  EXPECT_THAT(ErrorOf(Report("open[lab", yes)), HasSubstr("is not a name like"));
  EXPECT_THAT(ErrorOf(Report("open[lob]", yes)), HasSubstr("did you mean `lab`?"));
  StateMap twice;
  twice["open[lab]"] = twice["open[ lab ]"] = ToMessage(yes);
  EXPECT_THAT(ErrorOf(ReadReport(twice, world)), HasSubstr("reported twice"));
}

TEST_F(WorldTest, FindsAndNamesCalls) {
  EXPECT_EQ(world.CallName(CallOf(state, "go safe")), "go(safe)");
  EXPECT_THAT(ErrorOf(world.FindCall("goo", {})), HasSubstr("did you mean `go`?"));
  EXPECT_EQ(ErrorOf(world.FindCall("go", {})), "`go` takes 1 argument, but has 0 here");
  EXPECT_THAT(ErrorOf(world.FindCall("go", Numbered(1))), HasSubstr("`to` of `go`: `o0` is not"));
}

TEST_F(WorldTest, RefusesBadObjects) {
  const auto add = [&](const ObjectsByType& objects) {
    return ErrorOf(World::Create(world.shared_role(), objects));
  };
  EXPECT_EQ(add({{"rooms", {}}}), "the role has no type `rooms`; did you mean `room`?");
  EXPECT_THAT(add({{"key", {"hall"}}}), HasSubstr("is given two types"));
  EXPECT_THAT(add({{"key", {"a,b"}}}), HasSubstr("has a bracket, a comma"));
  EXPECT_THAT(LimitOf(world.WithObjects({{"key", Numbered(kMaxObjects)}})),
              HasSubstr("over 1000000 objects"));
}

TEST(WorldLimitsTest, RefusesObjectsThatMakeEvaluationOrStateTooLarge) {
  const auto create = [](const std::string& fields, size_t objects) {
    const State state = StateOfRole("name: R\ntypes: {t: []}\n" + fields);
    return World::Create(state.world().shared_role(), {{"t", Numbered(objects)}});
  };
  const std::string cubic = "invariants:\n- all(a == b for a in t for b in t for c in t)";
  EXPECT_TRUE(create(cubic, 100).ok());
  EXPECT_THAT(LimitOf(create(cubic, 1000)), HasSubstr("would take over 10000000 operations"));
  const std::string goal = "condition: all(a == b for a in t for b in t)";
  const std::string goals = "goals:\n- name: g\n  " + goal + "\n- name: h\n  " + goal;
  EXPECT_THAT(LimitOf(create(goals, 1500)), HasSubstr("the goals would take over"));
  const std::string wide = "state:\n  v[t, t, t, t, t, t, t]: false";
  EXPECT_TRUE(create(wide, 8'192).ok());
  EXPECT_THAT(LimitOf(create(wide, 8'193)), HasSubstr("`v` has too many keys"));
}

// Stores of the first schema may hold any instance whose variables have 2^63 entries or fewer.
TEST(WorldLimitsTest, EveryEntryOfUpTo2To63HasASlotThatLaterObjectsLeaveAlone) {
  struct Shape {
    int big_keys;
    int big_objects;
    int small_keys;
    int small_objects;  // Each of another subtype.
    int subtypes;
  };
  std::mt19937 random(1);
  for (const Shape& shape :
       {Shape{1, 100'000, 7, 2, 2}, Shape{0, 0, 27, 5, 200}, Shape{27, 5, 0, 0, 0},
        Shape{0, 0, 63, 2, 40}, Shape{3, 5'000, 16, 3, 9}}) {
    std::string types = "name: R\ntypes:\n  big: []\n  small: []\n";
    for (int i = 0; i < shape.subtypes; ++i)
      absl::StrAppend(&types, "  s", i, ": {parent: small}\n");
    std::vector<std::string> keys(shape.big_keys, "big");
    keys.resize(shape.big_keys + shape.small_keys, "small");
    std::shared_ptr<const World> world =
        StateOfRole(absl::StrCat(types, "state:\n  v[", absl::StrJoin(keys, ", "), "]: 0"))
            .shared_world();

    std::map<std::string, Slot> slots;
    for (const int fifths : {1, 2, 3, 4, 5}) {
      ObjectsByType objects = {{"big", Numbered(shape.big_objects * fifths / 5)}};
      std::vector<std::string> small;
      for (int i = 0; i * 5 < shape.small_objects * fifths; ++i) {
        objects[absl::StrCat("s", shape.subtypes - 1 - i)] = {
            small.emplace_back(absl::StrCat("little", i))};
      }
      world = OrThrow(world->WithObjects(objects));
      for (int i = 0; i < 50; ++i) {
        std::vector<std::string> names;
        for (const std::string& key : keys) {
          const std::vector<std::string>& among = key == "big" ? objects["big"] : small;
          names.push_back(among[random() % among.size()]);
        }
        const std::string name = absl::StrCat("v[", absl::StrJoin(names, ","), "]");
        const Slot slot = OrThrow(world->FindSlot(name));
        slots.emplace(name, slot);
      }
      for (const auto& [name, slot] : slots) {
        ASSERT_TRUE(world->FindSlot(name).value() == slot) << name;
        ASSERT_EQ(absl::StrReplaceAll(world->SlotName(slot), {{" ", ""}}), name);
      }
    }
  }
}

}  // namespace
}  // namespace surefoot
