#include <map>
#include <random>
#include <thread>

#include "gmock/gmock.h"
#include "tests/roles/test_role.h"

namespace surefoot {
namespace {

// Enough variables for several pages, and enough entries for the shards to multiply.
State WideState() {
  std::string yaml = "name: Wide\ntypes: {t: []}\nstate:\n  far[t, t]: 0\n";
  ObjectsByType objects;
  for (int i = 0; i < 300; ++i) absl::StrAppend(&yaml, "  v", i, ": 0\n");
  for (int i = 0; i < 50; ++i) objects["t"].push_back(absl::StrCat("o", i));
  return StateOfRole(yaml, objects);
}

struct Mirrored {
  int64_t Expected(Slot slot) const { return set.contains(slot) ? set.at(slot) : 0; }

  State state;
  std::map<Slot, int64_t> set;
};

// ThreadSanitizer checks that a write in place comes after another thread's last read.
TEST(State, ACopyMayBeReadAndDestroyedOnAnotherThread) {
  State state = WideState();
  const Slot slot = OrThrow(state.world().FindSlot("v0"));
  for (int round = 0; round < 200; ++round) {
    const std::jthread reader([copy = state, slot, round]() mutable {
      const State own = std::move(copy);
      EXPECT_EQ(own.Get(slot).as_int(), round);
    });
    if (round % 2 == 0) std::this_thread::yield();
    state.Set(slot, Value::Int(round + 1));
  }
}

TEST(State, CopiesNeverSeeEachOthersWrites) {
  std::mt19937_64 random(1);
  std::vector<Mirrored> copies(4, {WideState()});
  const World& world = copies[0].state.world();
  std::vector<Slot> slots;
  for (int i = 0; i < 300; ++i) {
    slots.push_back(OrThrow(world.FindSlot(absl::StrCat("v", i))));
    slots.push_back(OrThrow(world.FindSlot(absl::StrCat("far[o", i % 50, ", o", i / 6, "]"))));
  }

  for (int round = 0; round < 2'000; ++round) {
    Mirrored& one = copies[random() % copies.size()];
    const Mirrored& other = copies[random() % copies.size()];
    if (random() % 20 == 0) one = other;
    const Slot changed = slots[random() % slots.size()];
    one.set[changed] = static_cast<int64_t>(random() % 3);
    one.state.Set(changed, Value::Int(one.set[changed]));

    std::map<Slot, int64_t> expected;
    for (const Slot slot : slots) {
      ASSERT_EQ(one.state.Get(slot).as_int(), one.Expected(slot));
      ASSERT_EQ(other.state.Get(slot).as_int(), other.Expected(slot));
      if (one.Expected(slot) != other.Expected(slot)) expected[slot] = one.Expected(slot);
    }
    std::map<Slot, int64_t> visited;
    one.state.ForEachDifference(other.state, [&](Slot slot, const Value& value) {
      EXPECT_TRUE(visited.emplace(slot, value.as_int()).second);
    });
    ASSERT_EQ(visited, expected);
    size_t entries = 0;
    one.state.ForEachEntry([&](Slot slot, const Value&) { entries += one.set.count(slot); });
    ASSERT_EQ(one.state.size(), 301 + entries);
  }
}

}  // namespace
}  // namespace surefoot
