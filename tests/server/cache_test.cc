// What the cache keeps, and whether it knows how much that is.

#include "server/catalog/cache.h"

#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

constexpr Cache::Kind kModel = Cache::Kind::kModel;
constexpr Cache::Kind kInstance = Cache::Kind::kInstance;

void Keep(Cache& cache, Cache::Kind kind, const std::string& key, Footprint footprint) {
  cache.Keep(kind, key, std::make_shared<int>(), footprint);
}

TEST(Cache, DropsWhatWasUsedLongestAgo) {
  Cache cache(35'000);
  for (const char* key : {"a", "b", "c"}) Keep(cache, kModel, key, {.bytes = 10'000});
  cache.Find(kModel, "a");
  Keep(cache, kModel, "d", {.bytes = 10'000});
  Keep(cache, kModel, "too large", {.bytes = 40'000});
  for (const char* key : {"a", "c", "d"}) EXPECT_NE(cache.Find(kModel, key), nullptr) << key;
  for (const char* key : {"b", "too large"}) EXPECT_EQ(cache.Find(kModel, key), nullptr) << key;
}

TEST(Cache, KeepsOneOversizeInstanceBesideTheRest) {
  constexpr size_t kCapacity = 16 << 20;
  Cache cache(kCapacity);
  Keep(cache, kInstance, "small", {.bytes = 1'000});
  Keep(cache, kInstance, "first", {.bytes = 2 * kCapacity});
  EXPECT_NE(cache.Find(kInstance, "first"), nullptr);
  Keep(cache, kInstance, "second", {.bytes = 2 * kCapacity});
  EXPECT_EQ(cache.Find(kInstance, "first"), nullptr);
  EXPECT_NE(cache.Find(kInstance, "second"), nullptr);
  EXPECT_NE(cache.Find(kInstance, "small"), nullptr);
}

TEST(Cache, NeverHoldsMoreThanItsCapacityAndCountsSharedPartsOnce) {
  constexpr size_t kCapacity = 100'000;
  std::array<SharedPart, 4> roles;
  for (SharedPart& role : roles) {
    role.address = &role;
    role.bytes = 20'000;
  }
  Cache cache(kCapacity);
  for (int i = 0; i < 20; ++i) Keep(cache, kInstance, absl::StrCat(i), {.role = roles[0]});
  EXPECT_NE(cache.Find(kInstance, "0"), nullptr);

  std::mt19937 random(1);
  for (int i = 0; i < 5'000; ++i) {
    const std::string key = absl::StrCat(random() % 40);
    if (random() % 4 == 0) {
      cache.Take(kInstance, key);
    } else {
      Keep(cache, kInstance, key, {.bytes = random() % 20'000, .role = roles[random() % 4]});
    }
    ASSERT_LE(cache.bytes(), kCapacity);
  }
  cache.Clear(kInstance);
  EXPECT_EQ(cache.bytes(), 0);
}

class CachedModels : public ::testing::Test {
 protected:
  static constexpr size_t kCacheSize = 4 << 20;

  CachedModels() {
    EXPECT_EQ(rig_.PutRole(R"(
name: Mover
types: {thing: [home, away]}
state: {'at[thing]': false, 'at[home]': true}
goals: [{name: there, condition: 'at[away]'}]
actions:
  - name: move
    parameters: {a: thing, b: thing}
    precondition: at[a]
    postcondition: at[a] = false, at[b] = true
)"),
              "OK");
  }

  // Plans for a new instance with 50 objects, and returns how much the cache then holds.
  size_t PlanWith(const std::string& prefix) {
    const std::string name = absl::StrCat("'mover", ++instances_, "'");
    EXPECT_EQ(rig_.Try("CreateInstance", "role: 'Mover' name: " + name + Things(prefix, 50)), "OK");
    EXPECT_EQ(rig_.Try("Plan", "instance: " + name), "OK");
    return rig_.backend().catalog.cache().bytes();
  }

  TestStore store_;
  Rig rig_{store_, {.cache_size = kCacheSize}};
  int instances_ = 0;
};

TEST_F(CachedModels, CountWhatTheyHoldAndAreSharedByEqualObjects) {
  const size_t first = PlanWith("a");
  EXPECT_GT(first, 50 * 50 * 100) << "each of its calls takes over 100 bytes";
  EXPECT_LT(PlanWith("a") - first, first / 10);
  EXPECT_GT(PlanWith("b") - first, first / 2);
}

TEST_F(CachedModels, StayWithinTheCacheSize) {
  for (int i = 0; i < 20; ++i) ASSERT_LE(PlanWith(absl::StrCat("o", i, "_")), kCacheSize);
}

}  // namespace
}  // namespace surefoot::server
