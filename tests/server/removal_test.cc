// Objects that are removed: the store, replicas, watches and runs. transcripts/removing.txt has
// what a run says.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <random>

#include "absl/strings/str_join.h"
#include "server/store/value_table.h"
#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr char kPassingThings[] = R"(
name: Post
types: {thing: []}
state: {'done[thing]': false, 'weight[thing]': 0}
goals: [{name: done, condition: 'all(done[t] for t in thing)'}]
actions:
  - {name: deliver, parameters: {t: thing}, postcondition: 'done[t] = true', idempotent: true}
)";

std::string Removing(const std::string& prefix, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) absl::StrAppend(&text, " remove_objects: '", prefix, i, "'");
  return text;
}

std::string Update(Rig& rig, const std::string& fields) {
  return rig.Try("UpdateInstance", "name: 'a'" + fields);
}

std::string Delivered(const v1::RunAction& body) {
  return Succeeded(body.step(), Set(absl::StrCat("done[", body.arguments(0), "]"), true));
}

// Answers from these messages on. Returns the things that it delivered, and how the run ended.
std::vector<std::string> DeliverAll(Rig& rig, FakeRpc& run, std::vector<v1::ServiceMessage> said) {
  std::vector<std::string> story;
  while (!said.empty() && !said.back().has_result()) {
    const v1::RunAction body = said.back().run_action();
    if (said.back().has_run_action()) story.push_back(body.arguments(0));
    said = rig.Step(run, said.back().has_run_action() ? Delivered(body) : "measurement {}");
  }
  story.push_back(said.empty() ? ReasonOf(run.status())
                               : v1::Failure_Name(said.back().result().failure()));
  return story;
}

// The things in the order in which they came, and the weights that were given.
struct Shelf {
  void Remove(const std::string& name) {
    std::erase(things, name);
    weights.erase("weight[" + name + "]");
  }
  void Take(const v1::ObjectChanges& objects, const StateMap& state) {
    if (objects.complete()) *this = {};
    for (const std::string& name : objects.removed()) Remove(name);
    for (const auto& [type, added] : objects.added()) {
      things.insert(things.end(), added.names().begin(), added.names().end());
    }
    for (const auto& [name, value] : state) {
      weights[name] = value.int_value();
      if (value.int_value() == 0) weights.erase(name);
    }
  }
  static Shelf Of(const v1::Instance& instance) {
    v1::ObjectChanges objects;
    *objects.mutable_added() = instance.objects();
    Shelf shelf;
    shelf.Take(objects, instance.state());
    return shelf;
  }

  std::vector<std::string> things;
  std::map<std::string, int64_t> weights;
};

// Some are large enough to be stored in batches, and their names to fill several parts.
std::string RandomUpdate(std::mt19937& random, Shelf& shelf) {
  const int count = random() % 4 == 0 ? 300 : 1 + static_cast<int>(random() % 3);
  const int first = static_cast<int>(random() % (count == 300 ? 2 : 8));
  const bool removes = random() % 2 == 0;
  const bool weighs = random() % 3 != 0;
  std::string added;
  std::string fields;
  for (int i = first; i < first + count; ++i) {
    const std::string name = absl::StrCat(std::string(150, 't'), i);
    if (removes) {
      absl::StrAppend(&fields, " remove_objects: '", name, "'");
      shelf.Remove(name);
      continue;
    }
    absl::StrAppend(&added, " names: '", name, "'");
    if (std::ranges::count(shelf.things, name) == 0) shelf.things.push_back(name);
    if (!weighs) continue;
    const int weight = 1 + static_cast<int>(random() % 1000);
    fields += Set("weight[" + name + "]", weight);
    shelf.weights["weight[" + name + "]"] = weight;
  }
  return removes ? fields : absl::StrCat(" objects { key: 'thing' value {", added, "} }", fields);
}

TEST(Removal, EveryReplicaAndWatchAgreesWithASimpleModel) {
  for (int seed = 0; seed < 3; ++seed) {
    std::mt19937 random(seed);
    TestStore store(/*shared=*/true);
    Rig one(store);
    Rig two(store);
    one.Prepare(kPassingThings);
    const auto watch = two.Open("WatchInstance", "name: 'a'");
    Shelf model;
    Shelf watched;
    for (int round = 0; round < 40; ++round) {
      SCOPED_TRACE(absl::StrCat("seed ", seed, ", round ", round));
      ASSERT_EQ(Update(random() % 2 == 0 ? one : two, RandomUpdate(random, model)), "OK");
      if (random() % 4 == 0) {
        ASSERT_TRUE(UnpackBatch(one.database(), std::nullopt).ok());
      }
      if (random() % 2 == 0) continue;
      Rig fresh(store);
      for (Rig* rig : {&one, &two, &fresh}) {
        const Shelf read = Shelf::Of(rig->Get());
        ASSERT_TRUE(read.things == model.things);
        ASSERT_TRUE(read.weights == model.weights);
      }
      while (const auto message = watch->Take()) {
        const auto& change = static_cast<const v1::WatchInstanceResponse&>(*message);
        watched.Take(change.objects(), change.state());
        two.RunUntilIdle();
      }
      ASSERT_TRUE(std::ranges::is_permutation(watched.things, model.things));
      ASSERT_TRUE(watched.weights == model.weights);
    }
  }
}

// The rows and bytes of all that is stored of instances, but for their runs.
std::vector<int64_t> StoredSizes(Database& database) {
  std::vector<int64_t> sizes;
  for (const char* sql : {"SELECT count(*), coalesce(sum(length(record)), 0) FROM instance_values",
                          "SELECT count(*), coalesce(sum(length(record)), 0) FROM value_batches",
                          "SELECT count(*), coalesce(sum(length(record)), 0) FROM definition_parts",
                          "SELECT count(*), coalesce(sum(length(record)), 0) FROM memories"}) {
    EXPECT_EQ(
        database.Query(
            sql, {}, [&](const Row& row) { sizes.insert(sizes.end(), {row.Int(0), row.Int(1)}); }),
        absl::OkStatus());
  }
  return sizes;
}

TEST(Removal, AnInstanceThatThingsPassThroughDoesNotGrow) {
  TestStore store;
  Rig rig(store);
  rig.Prepare(kPassingThings);
  const auto pass_through = [&](int round) {
    const std::string prefix = absl::StrCat("p", 100 + round, "_");
    ASSERT_EQ(Update(rig, Things(prefix, 12) + Set("weight[" + prefix + "0]", 5)), "OK");
    const auto run = rig.Open("Think", kStartA);
    ASSERT_EQ(DeliverAll(rig, *run, rig.Step(*run)).size(), 13);
    ASSERT_EQ(Update(rig, Removing(prefix, 12)), "OK");
  };
  for (int round = 0; round < 3; ++round) pass_through(round);
  const size_t cached = rig.backend().catalog.cache().bytes();
  for (int round = 3; round < 40; ++round) pass_through(round);
  // A compiled model alone takes more than the slack, which is for where hashes happen to fall.
  EXPECT_LT(rig.backend().catalog.cache().bytes(), cached + 1'000);
  EXPECT_THAT(StoredSizes(rig.database()), ::testing::Each(0));
}

// The second replica's removals renumber the instance for the first, as many holes do.
TEST(Removal, ARunKeepsItsStepsWhenTheInstanceIsRenumbered) {
  for (const bool by_replica : {false, true}) {
    TestStore store(/*shared=*/true);
    Rig one(store);
    Rig two(store);
    one.Prepare(kPassingThings);
    ASSERT_EQ(Update(one, Things("gone", 1'100) + Set("done[gone7]", true)), "OK");
    ASSERT_EQ(Update(one, Things("p", 3)), "OK");
    const auto run = one.Open("Think", R"(start { instance: 'a' steps {
        steps { action: 'deliver' arguments: 'p1' } steps { action: 'deliver' arguments: 'p2' } } })");
    const v1::RunAction body = one.Step(*run).back().run_action();
    Rig& remover = by_replica ? two : one;
    EXPECT_EQ(Update(remover, " remove_objects: 'p1'"), "OBJECT_IN_USE");
    ASSERT_EQ(Update(remover, Removing("gone", 1'100) + " remove_objects: 'p0'"), "OK");

    const auto said = one.Step(*run, Succeeded(1, Set("done[p1]", true) + Set("done[p0]", true)));
    EXPECT_EQ(said.front().objects().removed_size(), 1'101);
    EXPECT_THAT(DeliverAll(one, *run, said), ElementsAre("p2", "FAILURE_UNSPECIFIED"));
    EXPECT_EQ(two.StateOf(), "done[p1]=true done[p2]=true");
  }
}

TEST(Removal, ADoubtThatBlocksNoRunGoesWithItsObject) {
  TestStore store;
  std::optional<Rig> rig(std::in_place, store);
  rig->Prepare(kPassingThings);
  ASSERT_EQ(Update(*rig, Things("p", 1)), "OK");
  const auto run = rig->Open("Think", kStartA);
  rig->Step(*run);
  rig->Step(*run, "action_result { step: 1 outcome: OUTCOME_UNKNOWN }");
  ASSERT_EQ(rig->Get().doubts_size(), 1);
  ASSERT_EQ(rig->Get().memory_size(), 1);
  ASSERT_EQ(Update(*rig, Removing("p", 1)), "OK");
  EXPECT_THAT(rig->Get().doubts(), IsEmpty());
  rig.emplace(store);
  EXPECT_THAT(rig->Get().doubts(), IsEmpty());
  EXPECT_THAT(rig->Get().memory(), IsEmpty());
}

}  // namespace
}  // namespace surefoot::server
