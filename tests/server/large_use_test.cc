// Uses that cost far more than usual: what they may hold, and whom they may keep waiting.
// `./dev bench service heavy` measures the same on a real server.

#include <gtest/gtest.h>

#include <future>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/util/message_differencer.h"
#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

constexpr char kStore[] = R"(
name: Store
types: {thing: []}
state: {done: false, n: 0, 'note[thing]': '', 'met[thing, thing]': false}
goals: [{name: done, condition: done}]
actions:
  - {name: finish, postcondition: done = true}
)";

std::string Source(const std::string& yaml) {
  return absl::StrCat("source { text: '", absl::CEscape(yaml), "' }");
}

std::string Note(const std::string& thing, const std::string& text) {
  return absl::StrCat(" state { key: 'note[", thing, "]' value { string_value: '", text, "' } }");
}

class LargeUse : public ::testing::Test {
 protected:
  void Prepare(const std::string& yaml, const std::string& objects) {
    rig_.Prepare(yaml);
    ASSERT_EQ(Update(objects), "OK");
  }
  std::string Update(const std::string& fields) {
    return rig_.Try("UpdateInstance", "name: 'a'" + fields);
  }

  TestStore store_;
  Rig rig_{store_, {.search_memory = 32 << 20, .cache_size = 4 << 20, .search_threads = 1}};
};

TEST_F(LargeUse, InstancesShareTheirRolesObjects) {
  std::string things;
  for (int i = 0; i < 20'000; ++i) absl::StrAppend(&things, "o", i, ",");
  rig_.Prepare("{name: R, types: {thing: [" + things + "]}, state: {'note[thing]': ''}}");
  const Cache& cache = rig_.backend().catalog.cache();
  const size_t before = cache.bytes();
  ASSERT_EQ(Update(Things("own", 1) + Note("own0", "mine")), "OK");
  EXPECT_GT(cache.bytes(), before);
  EXPECT_LT(cache.bytes() - before, 4'000);
}

TEST_F(LargeUse, AnInstanceLargerThanTheCacheTakesEntriesAndIsNotReadAgain) {
  Prepare(kStore, Things("o", 200'000));
  ASSERT_EQ(Update(Note("o199999", "last")), "OK");
  const auto world = [&] {
    std::shared_ptr<const World> found;
    rig_.backend().instances.Get("a", [&](const absl::StatusOr<InstancePtr>& instance) {
      found = instance.value()->state.shared_world();
    });
    rig_.RunUntilIdle();
    return found;
  };
  const std::shared_ptr<const World> first = world();
  ASSERT_GT(first->bytes(), 4 << 20);
  EXPECT_EQ(rig_.Try("Plan", "instance: 'a'"), "OK");
  EXPECT_EQ(world(), first);
}

TEST_F(LargeUse, TheNamesOfEntriesHaveALimitThatOutlivesTheServer) {
  const std::string prefix(250, 'o');
  rig_.Prepare("{name: R, types: {thing: []}, state: {'x[thing, thing, thing, thing]': 0}}");
  ASSERT_EQ(Update(Things(prefix, 41)), "OK");
  const auto entries = [&](int first) {  // 1.7 MB of names.
    std::string fields = "name: 'a'";
    for (int i = 0; i < 41 * 41; ++i) {
      fields += Set(absl::StrCat("x[", prefix, first, ", ", prefix, i / 41, ", ", prefix, i % 41,
                                 ", ", prefix, "0]"),
                    1);
    }
    return fields;
  };
  for (int i = 0; i < 39; ++i) ASSERT_EQ(rig_.Try("UpdateInstance", entries(i)), "OK") << i;
  EXPECT_EQ(rig_.Try("UpdateInstance", entries(39)), "LIMIT_EXCEEDED");
  rig_.backend().catalog.cache().Clear(Cache::Kind::kInstance);
  EXPECT_EQ(rig_.Try("UpdateInstance", entries(39)), "LIMIT_EXCEEDED");
  const std::string known = absl::StrCat(prefix, "0");
  EXPECT_EQ(Update(Set(absl::StrCat("x[", known, ",", known, ",", known, ",", known, "]"), 2)),
            "OK");
}

TEST_F(LargeUse, ObjectsAddedToVeryManyAreStoredApartAndComeBackInOrder) {
  const auto count = [&](const char* sql) {
    int64_t found = 0;
    EXPECT_TRUE(rig_.database().Query(sql, {}, [&](const Row& row) { found = row.Int(0); }).ok());
    return found;
  };
  constexpr char kFirstPart[] =
      "SELECT CAST(length(record) AS BIGINT) FROM definition_parts WHERE number = 0";
  constexpr char kParts[] = "SELECT count(*) FROM definition_parts";
  Prepare(kStore, Things("o", 10'000));
  const int64_t first_part = count(kFirstPart);
  ASSERT_EQ(Update(Things("é", 1) + Note("é0", "kept")), "OK");
  ASSERT_EQ(Update(Things("o", 10'002)), "OK");
  ASSERT_EQ(Update(Things("many", 20'000)), "OK");
  ASSERT_EQ(Update(Things("last", 1)), "OK");
  EXPECT_EQ(count(kFirstPart), first_part);
  EXPECT_EQ(count(kParts), 3);

  const v1::Instance before = rig_.Get();
  ASSERT_EQ(before.objects().at("thing").names_size(), 30'004);
  rig_.backend().catalog.cache().Clear(Cache::Kind::kInstance);
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(rig_.Get(), before));

  ASSERT_EQ(rig_.Try("DeleteInstance", "name: 'a'"), "OK");
  for (int portion = 0; portion < 4; ++portion) rig_.Advance(absl::Seconds(2));
  EXPECT_EQ(count(kParts), 0);
}

TEST_F(LargeUse, TheNamesOfObjectsHaveALimit) {
  const std::string prefix(248, 'o');
  Prepare(kStore, Things(prefix + "a", 250'000));
  EXPECT_EQ(Update(Things(prefix + "b", 20'000)), "LIMIT_EXCEEDED");
}

TEST_F(LargeUse, APlanHasAllItsStepsButOnlySoManyPredictions) {
  Prepare(R"(
name: Sweeper
types: {thing: []}
state: {n: 0, 'swept[thing]': false}
actions: [{name: sweep, postcondition: 'n += 1, swept[t] = true for t in thing'}]
goals: [{name: enough, condition: n >= 300}]
)",
          Things("o", 1'000));
  const auto run = rig_.Open("Think", kStartA);
  const v1::Plan plan = rig_.Step(*run).at(1).plan();
  ASSERT_EQ(plan.steps_size(), 300);
  EXPECT_EQ(plan.steps(0).predicted_size(), 1'001);
  EXPECT_LT(plan.ByteSizeLong(), 3 << 20);
}

TEST_F(LargeUse, GivenStepsMayNotAssignMoreThanAStateCanHold) {
  Prepare(absl::StrCat(kStore,
                       "  - {name: greet, parameters: {a: thing}, "
                       "postcondition: 'met[a, b] = true for b in thing'}"),
          Things("o", 5'000));
  std::string steps;
  for (int i = 0; i < 1'000; ++i)
    absl::StrAppend(&steps, "steps { action: 'greet' arguments: 'o", i, "' }");
  EXPECT_EQ(rig_.Try("Think", "start { instance: 'a' steps { " + steps + " } }"), "LIMIT_EXCEEDED");
}

TEST_F(LargeUse, OpenRunsHoldOnlySoManyLargeGoals) {
  rig_.Prepare(kStore);
  const auto open = [&](size_t number) {
    const std::string name = absl::StrCat("'i", number, "'");
    EXPECT_EQ(rig_.Try("CreateInstance", "role: 'Store' name: " + name), "OK");
    auto run = rig_.Open("Think", absl::StrCat("start { instance: ", name,
                                               " options { goals { name: 'g' condition: 'done' "
                                               "description: '",
                                               std::string((1 << 20) - 100, 'x'), "' } } }"));
    rig_.RunUntilIdle();
    return run;
  };
  std::vector<std::shared_ptr<FakeRpc>> runs;
  do {
    runs.push_back(open(runs.size()));
  } while (!runs.back()->status() && runs.size() < 200);
  EXPECT_EQ(ReasonOf(runs.back()->status()), "OVERLOADED");
  EXPECT_NEAR(runs.size(), 128, 1);
  const auto small = rig_.Open("Think", kStartA);
  rig_.RunUntilIdle();
  EXPECT_EQ(ReasonOf(small->status()), "(open)");

  runs.front()->Cancel();
  rig_.RunUntilIdle();
  EXPECT_EQ(ReasonOf(open(runs.size())->status()), "(open)");
}

TEST_F(LargeUse, AWatcherThatStallsKeepsNoOldTextAliveAndMissesNothing) {
  Prepare(kStore, Things("o", 1) + Note("o0", std::string(60'000, 'a')));
  const auto watch = rig_.Open("WatchInstance", "name: 'a'");
  watch->Pause(true);
  std::weak_ptr<const Instance> old;
  rig_.backend().instances.Get("a", [&](const absl::StatusOr<InstancePtr>& now) { old = *now; });
  rig_.RunUntilIdle();
  ASSERT_EQ(Update(Note("o0", std::string(60'000, 'b'))), "OK");
  ASSERT_FALSE(old.expired());
  rig_.Advance(absl::Seconds(3));
  EXPECT_TRUE(old.expired());

  watch->Pause(false);
  rig_.RunUntilIdle();
  v1::WatchInstanceResponse heard;
  while (const auto message = watch->Take()) heard.MergeFrom(*message);
  EXPECT_EQ(heard.state().at("note[o0]").string_value(), std::string(60'000, 'b'));
  EXPECT_EQ(heard.etag(), rig_.Get().etag());
}

TEST_F(LargeUse, AWatcherThatIsOutrunKeepsNoOldTextAliveEvenForAMoment) {
  Prepare(kStore, Things("o", 1) + Note("o0", std::string(60'000, 'a')));
  const auto watch = rig_.Open("WatchInstance", "name: 'a'");
  watch->Pause(true);
  std::weak_ptr<const Instance> old;
  rig_.backend().instances.Get("a", [&](const absl::StatusOr<InstancePtr>& now) { old = *now; });
  rig_.RunUntilIdle();
  ASSERT_EQ(Update(Note("o0", std::string(60'000, 'b'))), "OK");
  ASSERT_EQ(Update(Note("o0", std::string(60'000, 'c'))), "OK");
  EXPECT_TRUE(old.expired());

  watch->Pause(false);
  rig_.RunUntilIdle();
  v1::WatchInstanceResponse heard;
  while (const auto message = watch->Take()) heard.MergeFrom(*message);
  EXPECT_EQ(heard.state().at("note[o0]").string_value(), std::string(60'000, 'c'));
}

TEST_F(LargeUse, OnlyOtherLargeChecksWaitForALargeCheck) {
  const std::string large = absl::StrCat(kStore, "description: ", std::string(100'000, 'x'));
  std::string entries = Things("o", 30'000);
  for (int i = 0; i < 30'000; ++i) entries += Note(absl::StrCat("o", i), "x");
  Prepare(large, entries);
  std::promise<void> end_of_check;
  ASSERT_TRUE(rig_.backend()
                  .searches.Offload(SIZE_MAX, [end = end_of_check.get_future()] { end.wait(); })
                  .ok());
  rig_.loops().Start();

  const auto aliased = rig_.Open("ValidateRole", Source("{name: &a R, description: *a}"));
  EXPECT_NE(rig_.Open("ValidateRole", Source(kShop))->Take(/*wait=*/true), nullptr);
  EXPECT_NE(rig_.Open("PutRole", Source(large))->Take(/*wait=*/true), nullptr);
  EXPECT_NE(rig_.Open("Plan", "instance: 'a'")->Take(/*wait=*/true), nullptr);
  EXPECT_EQ(ReasonOf(aliased->status()), "(open)");
  end_of_check.set_value();
  EXPECT_NE(aliased->Take(/*wait=*/true), nullptr);
}

TEST(LargeCommit, IsAppliedOnceAndSeenEvenIfItsAnswerIsLost) {
  TestStore store(/*shared=*/true);
  Rig rig(store);
  rig.Prepare(kStore);
  rig.database().fault = TestConnection::Fault::kAnswerIsLost;
  rig.database().faulty_commits = 1;
  EXPECT_EQ(rig.Try("UpdateInstance", "name: 'a'" + Things("o", 100'000)), "OK");

  rig.database().fault = TestConnection::Fault::kAnswerIsLost;
  rig.database().faulty_commits = INT_MAX;
  EXPECT_EQ(rig.Try("UpdateInstance", "name: 'a'" + Things("p", 100'000)), "STORE_UNAVAILABLE");
  rig.database().fault = TestConnection::Fault::kNone;
  EXPECT_EQ(rig.Get().objects().at("thing").names_size(), 200'000);
}

TEST(BesideAHardSearch, ALimitCountsTheQueueAndAThousandAgentsAttach) {
  TestStore store;
  Rig rig(store, {.search_threads = 1});
  rig.Prepare(kEndless);
  const std::string role = absl::StrCat(kStore, "description: ", std::string(24'000, 'x'));
  ASSERT_EQ(rig.PutRole(role), "OK");
  rig.loops().Start();
  const auto hard = rig.Open("Plan", absl::StrCat("instance: 'a' ", kEndlessOptions));

  const auto limited = rig.Open(
      "Plan", "instance: 'a' options { effort: 1000000000000 time_limit { nanos: 50000000 } }");
  const auto answer = limited->Take(/*wait=*/true);
  ASSERT_NE(answer, nullptr);
  EXPECT_EQ(static_cast<v1::PlanResponse&>(*answer).summary().goals(0).limit(), v1::LIMIT_TIME);
  EXPECT_EQ(ReasonOf(hard->status()), "(open)");

  std::vector<std::shared_ptr<FakeRpc>> puts(1'000);
  const std::string request = Source(role);
  for (auto& put : puts) put = rig.Open("PutRole", request);
  for (const auto& put : puts) ASSERT_NE(put->Take(/*wait=*/true), nullptr);
  hard->Cancel();
}

}  // namespace
}  // namespace surefoot::server
