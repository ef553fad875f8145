// New versions of roles, beside instances that are many, busy or unreadable.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "absl/strings/escaping.h"
#include "server/store/role_table.h"
#include "tests/server/rig.h"
#include "tests/server/roles.h"

namespace surefoot::server {
namespace {

using ::testing::HasSubstr;

constexpr char kThings[] = "{name: R, types: {thing: []}, state: {n: 0, 'on[thing]': false}";
// With 300 things, this is 27 million operations.
constexpr char kCostlyGoal[] =
    "all(all(all(on[a] or on[b] or on[c] for c in thing) for b in thing) for a in thing)";

class RoleChange : public ::testing::Test {
 protected:
  static void CreateWithThings(Rig& rig, const std::string& name) {
    std::string things;
    for (int i = 0; i < 300; ++i) absl::StrAppend(&things, " names: 't", i, "'");
    ASSERT_EQ(rig.Try("CreateInstance",
                      absl::StrCat("role: 'R' name: '", name, "' objects { key: 'thing' value {",
                                   things, "} }", Set("n", 7))),
              "OK");
  }

  // As a server with other checks could have.
  void StoreUnchecked(const std::string& goal) {
    const std::unique_ptr<TestConnection> database = store_.Connect();
    v1::StoredRole stored = *ReadRole(*database, "R").value();
    stored.set_version(stored.version() + 1);
    stored.set_etag("unchecked");
    v1::Goal& added = *stored.mutable_role()->add_goals();
    added.set_name("g");
    added.set_condition(goal);
    database->Begin(Database::Lock::kExclusive);
    WriteRole(*database, stored);
    ASSERT_EQ(database->Commit(), absl::OkStatus());
  }

  static std::shared_ptr<FakeRpc> BeginPut(Rig& rig, const std::string& yaml) {
    return rig.Open("PutRole", absl::StrCat("source { text: '", absl::CEscape(yaml), "' }"));
  }

  // Runs the server up to the next query that it makes, or the end of the put.
  static void RunToNextQuery(Rig& rig, const FakeRpc& put) {
    for (const int queries = rig.database().queries;
         rig.database().queries == queries && !put.status(); rig.RunRound()) {
      std::this_thread::yield();
    }
  }

  TestStore store_{/*shared=*/true};
  Rig one_{store_};
  Rig two_{store_};
};

TEST_F(RoleChange, OneThatWouldMakeAnInstanceUnreadableIsRefused) {
  ASSERT_EQ(one_.PutRole(absl::StrCat(kThings, "}")), "OK");
  CreateWithThings(one_, "a");
  const std::string costly =
      absl::StrCat(kThings, ", goals: [{name: g, condition: '", kCostlyGoal, "'}]}");
  EXPECT_EQ(one_.PutRole(costly), "ROLE_INCOMPATIBLE");
  EXPECT_EQ(one_.PutRole(costly, "discard_state: true"), "ROLE_INCOMPATIBLE");
  EXPECT_EQ(two_.StateOf(), "n=7");
}

TEST_F(RoleChange, AnUnreadableInstanceCanBeDeletedOrGetAVersionThatSuitsIt) {
  // The first goal suits only instances with few things, and the second fails the checks.
  for (const char* goal : {kCostlyGoal, "undeclared"}) {
    ASSERT_EQ(one_.PutRole(absl::StrCat(kThings, "}")), "OK");
    CreateWithThings(one_, "a");
    CreateWithThings(one_, "b");
    StoreUnchecked(goal);
    const absl::Status refusal =
        two_.Call<v1::GetInstanceResponse>("GetInstance", "name: 'a'").status();
    EXPECT_EQ(ReasonOf(refusal), "ROLE_INCOMPATIBLE");
    EXPECT_THAT(std::string(refusal.message()), HasSubstr("or delete it"));
    EXPECT_EQ(two_.Try("DeleteInstance", "name: 'b'"), "OK");

    EXPECT_EQ(two_.PutRole("{name: R, types: {thing: []}}"), "ROLE_INCOMPATIBLE") << "it has `n`";
    ASSERT_EQ(two_.PutRole(absl::StrCat(kThings, "}")), "OK");
    EXPECT_EQ(two_.StateOf(), "n=7");
    ASSERT_EQ(one_.Try("DeleteInstance", "name: 'a'"), "OK");
  }
}

// Whenever the write comes, either it or the put is refused.
TEST_F(RoleChange, AValueThatIsWrittenDuringTheCheckIsNotLost) {
  std::set<std::string> outcomes;
  for (int queries = 0; !outcomes.contains("OK INVALID_REPORT"); ++queries) {
    ASSERT_EQ(one_.PutRole("{name: R, state: {n: 0, spare: 0}}"), "OK");
    ASSERT_EQ(one_.Try("CreateInstance", "name: 'a' role: 'R'"), "OK");
    const auto put = BeginPut(one_, "{name: R, state: {n: 0}}");
    for (int i = 0; i < queries; ++i) RunToNextQuery(one_, *put);
    const std::string update = two_.Try("UpdateInstance", "name: 'a'" + Set("spare", 7));
    one_.RunUntilIdle();
    outcomes.insert(ReasonOf(put->status()) + " " + update);
    ASSERT_EQ(two_.Try("DeleteInstance", "name: 'a'"), "OK");
    ASSERT_LT(queries, 100);
  }
  EXPECT_THAT(outcomes, ::testing::ElementsAre("OK INVALID_REPORT", "ROLE_INCOMPATIBLE OK"));
}

TEST_F(RoleChange, RunsOnAnyReplicaTakeStepsWhileManyInstancesAreChecked) {
  one_.Prepare(kShop);
  ASSERT_EQ(one_.PutRole("{name: R, state: {n: 0, spare: 0}}"), "OK");
  for (int i = 0; i < 1'000; ++i) one_.Open("CreateInstance", "role: 'R'");
  one_.RunUntilIdle();

  const auto put = BeginPut(one_, "{name: R, state: {n: 1}}");
  int runs = 0;
  for (; !put->status(); RunToNextQuery(one_, *put)) {
    const auto run = two_.Open("ExecuteViaHandle",
                               "start { instance: 'a' steps { steps { action: 'visit' } } }");
    two_.Step(*run);
    ASSERT_TRUE(two_.Step(*run, Succeeded(1)).back().result().success());
    ++runs;
  }
  EXPECT_EQ(ReasonOf(put->status()), "OK");
  EXPECT_GT(runs, 1'000 / 128) << "the instances were not checked in portions";
}

class Discarding : public RoleChange {
 protected:
  static constexpr int kEntries = 2'000;
  static constexpr char kWide[] = "{name: R, types: {t: []}, state: {n: 0, 'mood[t]': calm}}";
  static constexpr char kNarrow[] =
      "{name: R, types: {t: []}, state: {n: 0, 'mood[t]': {values: [calm, glad], initial: calm}}}";

  // Its values are still in batches, as no chore has run.
  void SetUp() override {
    ASSERT_EQ(one_.PutRole(kWide), "OK");
    std::string things;
    std::string moods = SetText("mood[kept]", "glad");
    for (int i = 0; i < kEntries; ++i) {
      absl::StrAppend(&things, " names: 't", i, "'");
      moods += SetText(absl::StrCat("mood[t", i, "]"), "sad");
    }
    ASSERT_EQ(
        one_.Try("CreateInstance", absl::StrCat("role: 'R' name: 'a' objects { key: 't' ",
                                                "value { names: 'kept'", things, "} }", moods)),
        "OK");
  }

  int64_t Count(const char* sql) {
    int64_t count = -1;
    EXPECT_EQ(store_.Connect()->Query(sql, {}, [&](const Row& row) { count = row.Int(0); }),
              absl::OkStatus());
    return count;
  }

  void LetChoresFinish() {
    for (int i = 0; i < 100; ++i) one_.Advance(absl::Milliseconds(50));
    EXPECT_EQ(Count("SELECT count(*) FROM discarded_values"), 0);
  }
};

TEST_F(Discarding, ValuesAreGoneAtOnceAndDeletedLater) {
  ASSERT_EQ(one_.PutRole(kNarrow, "discard_state: true"), "OK");
  EXPECT_GT(Count("SELECT count(*) FROM discarded_values"), 1);
  EXPECT_EQ(two_.StateOf(), R"(mood[kept]="glad" n=0)");
  ASSERT_EQ(two_.Try("UpdateInstance", "name: 'a'" + SetText("mood[t7]", "glad")), "OK");

  LetChoresFinish();
  EXPECT_EQ(Count("SELECT count(*) FROM instance_values"), 2);
  EXPECT_EQ(Rig(store_).StateOf(), R"(mood[kept]="glad" mood[t7]="glad" n=0)");
}

TEST_F(Discarding, AVersionWithRoomForThemDoesNotBringThemBack) {
  ASSERT_EQ(one_.PutRole(kNarrow, "discard_state: true"), "OK");
  ASSERT_EQ(two_.PutRole(kWide), "OK");
  EXPECT_EQ(one_.StateOf(), R"(mood[kept]="glad" n=0)");
}

TEST_F(Discarding, AVersionThatIsRefusedDiscardsNothing) {
  // So that `z` is checked in a later portion than `a`.
  for (int i = 0; i < 200; ++i)
    one_.Open("CreateInstance", absl::StrCat("role: 'R' name: 'm", i, "'"));
  ASSERT_EQ(
      one_.Try("CreateInstance", "role: 'R' name: 'z' goals { name: 'g' condition: 'n > 0' }"),
      "OK");
  ASSERT_EQ(one_.PutRole("{name: R, types: {t: []}}", "discard_state: true"), "ROLE_INCOMPATIBLE");
  EXPECT_GT(Count("SELECT count(*) FROM discarded_values"), 1);
  LetChoresFinish();
  EXPECT_EQ(Rig(store_).Get().state_size(), kEntries + 2);
}

TEST_F(RoleChange, AGuardOnAnotherReplicaDoesNotSeeADiscardedValue) {
  one_.Prepare(R"({name: R, state: {mood: calm, done: false},
                   actions: [{name: weep, precondition: 'mood == "sad"', postcondition: done = true}],
                   goals: [{name: g, condition: done}]})");
  ASSERT_EQ(one_.Try("UpdateInstance", "name: 'a'" + SetText("mood", "sad")), "OK");
  const auto run = two_.Open("Think", kStartA);
  ASSERT_TRUE(two_.Step(*run).back().has_measure());
  ASSERT_EQ(one_.PutRole("{name: R, state: {mood: {values: [calm], initial: calm}, done: false}}",
                         "discard_state: true"),
            "OK");
  EXPECT_EQ(two_.Step(*run, "measurement {}").front().step_result().status(),
            v1::STEP_STATUS_PRECONDITION_STALE);
}

}  // namespace
}  // namespace surefoot::server
