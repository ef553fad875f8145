// What stays the same as objects are added and removed.

#include <algorithm>
#include <map>
#include <random>

#include "gmock/gmock.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

constexpr char kDepot[] = R"(
name: Depot
types:
  place: [yard]
  shelf: {parent: place, objects: [top]}
  bin: {parent: shelf}
  dock: {parent: place}
  parcel: []
state:
  stored[parcel, place]: false
  route[place, shelf, bin, parcel, parcel]: 0
  stored_count: 0
)";

// Every slot of the world, by name.
std::map<std::string, Slot> SlotsByName(const World& world) {
  std::map<std::string, Slot> slots;
  const std::vector<Variable>& variables = world.role().vocabulary.variables;
  for (VariableId id = 0; id < std::ssize(variables); ++id) {
    Arguments keys;
    world.ForEachTuple(variables[id].keys, keys, [&] {
      const Slot slot = world.SlotOf(id, keys);
      EXPECT_EQ(world.KeysOf(slot), keys);
      EXPECT_TRUE(slots.emplace(world.SlotName(slot), slot).second);
      return true;
    });
  }
  return slots;
}

std::vector<std::string> NamesOfType(const World& world, const std::string& type) {
  std::vector<std::string> names;
  for (const ObjectId object : world.ObjectsOf(world.role().vocabulary.type_ids.at(type))) {
    names.push_back(world.ObjectName(object));
  }
  return names;
}

TEST(Objects, KeepTheirIdsAndSlotsAndDoNotDependOnHowTheyCame) {
  const std::vector<std::string> types = {"place", "shelf", "bin", "dock", "parcel"};
  for (int seed = 0; seed < 10; ++seed) {
    std::mt19937_64 random(seed);
    std::shared_ptr<const World> world = StateOfRole(kDepot).shared_world();
    for (int round = 0; round < 8; ++round) {
      ObjectsByType more;
      for (int i = 0; i <= round % 2; ++i) {
        more[types[random() % types.size()]].push_back(absl::StrCat("o", round, "_", i));
      }
      const std::shared_ptr<const World> grown = OrThrow(world->WithObjects(more));
      for (const ObjectId object : world->objects().All()) {
        EXPECT_EQ(grown->objects().Find(world->ObjectName(object)), object);
      }
      const std::map<std::string, Slot> slots = SlotsByName(*grown);
      EXPECT_TRUE(std::ranges::includes(slots, SlotsByName(*world)));
      EXPECT_FALSE(grown->objects().HasSameObjects(world->objects()));

      const auto reloaded = OrThrow(World::Create(world->shared_role(), grown->AddedObjects()));
      EXPECT_TRUE(reloaded->objects().HasSameObjects(grown->objects()));
      EXPECT_EQ(SlotsByName(*reloaded), slots);
      world = grown;
    }
  }
}

TEST(Objects, ThatAreRemovedLeaveTheOthersAsTheyWere) {
  const std::vector<std::string> types = {"shelf", "dock", "parcel"};
  for (int seed = 0; seed < 10; ++seed) {
    std::mt19937_64 random(seed);
    State state = StateOfRole(kDepot);
    ObjectsByType expected;
    for (int round = 0; round < 30; ++round) {
      const State before = state;
      const std::string& type = types[random() % types.size()];
      const std::string name = absl::StrCat(type, random() % 4);
      if (const ObjectId known = state.world().objects().Find(name); known != kNoObject) {
        state.RemoveObjects({&known, 1});
        std::erase(expected[type], name);
        if (expected[type].empty()) expected.erase(type);
        EXPECT_THAT(state.world().objects().RemovedSince(before.world().objects()),
                    testing::ElementsAre(known));
      } else {
        state.MoveTo(OrThrow(state.world().WithObjects({{type, {name}}})));
        expected[type].push_back(name);
        if (type == "parcel") SetByName(state, "stored[" + name + ", top]", Value::Bool(true));
      }
      EXPECT_FALSE(state.world().objects().HasSameObjects(before.world().objects()));
      ASSERT_EQ(state.world().AddedObjects(), expected);

      const State renumbered = OrThrow(state.Renumbered());
      EXPECT_EQ(NamesOfType(state.world(), "place"), NamesOfType(renumbered.world(), "place"));
      EXPECT_EQ(state.size(), 3 + NamesOfType(state.world(), "parcel").size());
      for (const auto& [entry, slot] : SlotsByName(state.world())) {
        EXPECT_EQ(before.world().TryFindSlot(entry).value_or(slot), slot);
        EXPECT_EQ(renumbered.Get(OrThrow(renumbered.world().FindSlot(entry))), state.Get(slot));
      }
    }
  }
}

TEST(Objects, ComeByTypeAndThenAsTheyWereGiven) {
  State state = StateOfRole(kDepot, {{"dock", {"d"}}, {"bin", {"z"}}});
  const auto world = OrThrow(state.world().WithObjects({{"bin", {"a"}}, {"place", {"gate"}}}));
  EXPECT_THAT(NamesOfType(*world, "place"),
              testing::ElementsAre("yard", "gate", "top", "z", "a", "d"));
  EXPECT_THAT(NamesOfType(*world, "shelf"), testing::ElementsAre("top", "z", "a"));
  EXPECT_THAT(NamesOfType(*world, "parcel"), testing::IsEmpty());
  EXPECT_EQ(OrThrow(world->WithObjects({{"bin", {"z"}}, {"place", {"yard"}}})), world);
}

TEST(Objects, TwoWorldsThatGrowFromOneDoNotSeeEachOthers) {
  const State state = StateOfRole(kDepot, {{"parcel", {"p"}}});
  const auto left = OrThrow(state.world().WithObjects({{"parcel", {"left"}}}));
  const auto right = OrThrow(state.world().WithObjects({{"parcel", {"right"}}}));
  EXPECT_THAT(NamesOfType(*left, "parcel"), testing::ElementsAre("p", "left"));
  EXPECT_THAT(NamesOfType(*right, "parcel"), testing::ElementsAre("p", "right"));
  EXPECT_EQ(state.world().objects().Find("left"), kNoObject);
  EXPECT_FALSE(left->objects().HasSameObjects(right->objects()));
}

// The types leave 16 bits of an id for positions.
TEST(Objects, ARoleWithManyTypesTakesAsManyAsAnyOther) {
  constexpr int kTypes = 17'000;
  constexpr int kObjects = (1 << 16) + 2;
  std::string yaml = "name: R\nstate: {'v[thing, thing]': 0}\ntypes:\n  thing: []\n";
  for (int i = 0; i < kTypes; ++i) absl::StrAppend(&yaml, "  t", i, ": {parent: thing}\n");
  std::vector<std::string> names;
  names.reserve(kObjects);
  for (int i = 0; i < kObjects; ++i) names.push_back(absl::StrCat("o", i));
  const State state = StateOfRole(yaml, {{"t7", names}, {"t16999", {"last"}}});
  const World& world = state.world();

  EXPECT_EQ(NamesOfType(world, "t7"), names);
  EXPECT_EQ(NamesOfType(world, "thing").back(), "last");
  EXPECT_EQ(world.ObjectsOf(world.role().vocabulary.type_ids.at("thing")).size(), kObjects + 1);
  for (const char* name : {"v[o0, o65535]", "v[o65536, last]", "v[last, o65537]"}) {
    EXPECT_EQ(world.SlotName(OrThrow(world.FindSlot(name))), name);
  }
  EXPECT_EQ(world.objects().TypeOf(world.objects().Find("o65537")),
            world.role().vocabulary.type_ids.at("t7"));
}

TEST(Objects, AStateKeepsItsValuesInALargerWorld) {
  State state = StateOfRole(kDepot, {{"parcel", {"p"}}});
  SetByName(state, "stored[p, top]", Value::Bool(true));
  state.MoveTo(OrThrow(state.world().WithObjects({{"place", {"gate"}}, {"parcel", {"q"}}})));
  const auto value = [&](const char* name) {
    return state.Get(OrThrow(state.world().FindSlot(name)));
  };
  EXPECT_EQ(value("stored[p, top]"), Value::Bool(true));
  EXPECT_EQ(value("stored[p, gate]"), Value::Bool(false));
  EXPECT_EQ(value("stored[q, top]"), Value::Bool(false));
}

}  // namespace
}  // namespace surefoot
