// What every store must do.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/store/doubt_table.h"
#include "server/store/instance_writes.h"
#include "server/store/lease_table.h"
#include "server/store/role_table.h"
#include "server/store/run_list.h"
#include "server/store/run_table.h"
#include "tests/server/test_store.h"

namespace surefoot::server {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Kind = InstanceWrite::Kind;

class Tables : public ::testing::Test {
 protected:
  Tables() {
    v1::StoredRole role;
    role.mutable_role()->set_name("R");
    role.set_version(1);
    role.set_etag("etag");
    database_->Begin(Database::Lock::kExclusive);
    WriteRole(*database_, role);
    EXPECT_EQ(database_->Commit(), absl::OkStatus());
  }

  static InstanceHead& HeadOf(const InstanceWrite& write) {
    return *std::const_pointer_cast<InstanceHead>(write.head);
  }

  InstanceWrite Creation(const std::string& name) {
    const InstanceHead head = {.id = InstanceId{++last_id_},
                               .name = name,
                               .role = "R",
                               .revision = 1,
                               .standing = NewStanding(absl::UnixEpoch()),
                               .role_etag = "etag"};
    return {.kind = Kind::kCreate, .head = std::make_shared<InstanceHead>(head)};
  }

  InstanceWrite Successor(const std::string& name) {
    InstanceWrite write{.head =
                            std::make_shared<InstanceHead>(*ReadHead(*database_, name).value())};
    ++HeadOf(write).revision;
    return write;
  }

  std::vector<WriteResult> CommitAll(const std::vector<InstanceWrite>& writes,
                                     bool repeats = false) {
    std::vector<const InstanceWrite*> pointers;
    pointers.reserve(writes.size());
    for (const InstanceWrite& write : writes) pointers.push_back(&write);
    if (!repeats) ++last_commit_;
    return CommitWrites(*database_, pointers, {CommitId{last_commit_}, absl::Now(), repeats})
        .value();
  }

  bool Commit(const InstanceWrite& write) { return CommitAll({write})[0] == WriteResult::kApplied; }

  // Stores a run of the instance `a`.
  void AddRun(const std::string& id, const std::string& request_id, bool ended, bool doubted) {
    RunRecords records;
    v1::Run& header = records.header.emplace();
    header.set_id(id);
    header.set_request_id(request_id);
    header.set_role("R");
    header.set_role_version(1);
    if (ended) header.mutable_end_time();
    records.steps.emplace_back().set_step(1);
    if (doubted) records.keep_doubts.emplace_back().doubt.set_run_id(id);
    InstanceWrite write = Successor("a");
    write.run.emplace(id, std::move(records));
    ASSERT_TRUE(Commit(write));
  }

  int64_t Count(const char* sql) {
    int64_t count = -1;
    EXPECT_EQ(database_->Query(sql, {}, [&](const Row& row) { count = row.Int(0); }),
              absl::OkStatus());
    return count;
  }

  std::vector<std::string> RunIds() {
    std::vector<std::string> ids;
    const std::vector<v1::Run> runs = ListRunHeaders(*database_, {}, "", 100).value();
    ids.reserve(runs.size());
    for (const v1::Run& run : runs) ids.push_back(run.id());
    return ids;
  }

  TestStore store_;
  const std::unique_ptr<TestConnection> database_ = store_.Connect();
  int64_t last_id_ = 0;
  int64_t last_commit_ = 0;
};

TEST_F(Tables, AgreesWithAModelOnRandomBatches) {
  std::mt19937_64 random(1);
  const std::vector<Value> values = {
      Value(),           Value::Bool(false),        Value::Int(INT64_MIN), Value::Double(0.1),
      Value::String(""), Value::String({"a\0é", 4})};
  using Values = std::map<std::string, Value>;
  std::map<std::string, Values> model;
  for (int round = 0; round < 300; ++round) {
    std::vector<InstanceWrite> writes;
    std::vector<WriteResult> expected;
    for (const std::string name : {"c", "a", "B", "é"}) {
      const bool exists = model.contains(name);
      const bool loses = random() % 4 == 0;
      InstanceWrite write = exists && random() % 8 != 0 ? Successor(name) : Creation(name);
      if (write.kind == Kind::kUpdate && random() % 8 == 0) write.kind = Kind::kDelete;
      if (loses && write.kind == Kind::kUpdate) {
        --HeadOf(write).revision;
      } else if (loses) {
        HeadOf(write).role_etag = "older";
      }
      // Some writes are large enough to be stored as batches.
      std::vector<NamedValue> written;
      for (int i = random() % 32 == 0 ? 300 : 1; i > 0; --i) {
        written.push_back(
            {absl::StrCat("v", 3 * i + random() % 3), values[random() % values.size()]});
      }
      write.values = PackedValues(written);
      const bool applies = !loses && exists != (write.kind == Kind::kCreate);
      expected.push_back(applies ? WriteResult::kApplied : WriteResult::kLostRace);
      for (const NamedValue& value : written) {
        if (applies) model[name][value.name] = value.value;
      }
      if (applies && write.kind == Kind::kDelete) model.erase(name);
      writes.push_back(std::move(write));
    }
    ASSERT_EQ(CommitAll(writes), expected) << "round " << round;
    if (random() % 4 == 0) {
      ASSERT_TRUE(UnpackBatch(*database_, std::nullopt).ok());
      ASSERT_TRUE(PurgeDeletedInstances(*database_).ok());
    }

    std::vector<std::pair<const std::string, Values>> stored;
    const std::vector<InstanceHead> heads = ListHeads(*database_, "R", "", 100).value();
    for (const InstanceHead& head : heads) {
      Values& found = stored.emplace_back(head.name, Values()).second;
      const std::vector<NamedValue> read = *ReadValues(*database_, {.instance = head.id}).value();
      for (const NamedValue& value : read) found[value.name] = value.value;
    }
    ASSERT_TRUE(std::ranges::equal(stored, model)) << "round " << round;
  }
}

TEST_F(Tables, ARepeatedCommitAppliesNothingTwiceAndSaysWhatItCannotKnow) {
  const std::vector<InstanceWrite> creations = {Creation("a"), Creation("b")};
  const auto applied = ElementsAre(WriteResult::kApplied, WriteResult::kApplied);
  EXPECT_THAT(CommitAll(creations), applied);
  EXPECT_THAT(CommitAll(creations, /*repeats=*/true), applied);

  const std::vector<InstanceWrite> updates = {Successor("a"), Successor("b")};
  ASSERT_THAT(CommitAll(updates), applied);
  const int64_t first_attempt = last_commit_;
  ASSERT_TRUE(Commit(Successor("b")));
  last_commit_ = first_attempt;
  EXPECT_THAT(CommitAll(updates, /*repeats=*/true),
              ElementsAre(WriteResult::kApplied, WriteResult::kUnknown));
  EXPECT_EQ(ReadHead(*database_, "a").value()->revision, 2);
}

TEST_F(Tables, AReplacedRoleVersionStaysAsLongAsARunThatUsedIt) {
  ASSERT_TRUE(Commit(Creation("a")));
  AddRun("run", "", true, false);
  v1::StoredRole role = *ReadRole(*database_, "R").value();
  for (const int version : {2, 3}) {
    role.set_version(version);
    database_->Begin(Database::Lock::kExclusive);
    WriteRole(*database_, role);
    ASSERT_EQ(database_->Commit(), absl::OkStatus());
  }
  const auto sum_of_versions_kept = [&] {
    while (PruneRoleVersions(*database_, absl::Now()).value() == Progress::kSome) continue;
    return Count("SELECT CAST(sum(version) AS BIGINT) FROM role_versions");
  };
  EXPECT_EQ(sum_of_versions_kept(), 1 + 3);
  ASSERT_TRUE(DeleteOldRuns(*database_, absl::Now() + absl::Hours(2), absl::Hours(1)).ok());
  EXPECT_EQ(sum_of_versions_kept(), 3);
}

TEST_F(Tables, AFailedStatementUndoesItsTransactionAndNoOther) {
  database_->Begin(Database::Lock::kExclusive);
  EraseRole(*database_, "R");
  database_->Execute("INSERT INTO roles VALUES (NULL, NULL, NULL, NULL, NULL)", {}, nullptr);
  EXPECT_TRUE(absl::IsUnavailable(database_->Commit()));
  EXPECT_EQ(ReadRoleEtag(*database_, "R").value(), "etag");
  EXPECT_TRUE(Commit(Creation("a")));
}

TEST_F(Tables, RetentionSparesLiveRunsDoubtsAndFreshRequestIds) {
  ASSERT_TRUE(Commit(Creation("a")));
  AddRun("doubted", "", true, true);
  AddRun("live", "", false, false);
  AddRun("plain", "", true, false);
  AddRun("repeatable", "r", true, false);
  const auto sweep_after = [&](absl::Duration time) {
    const size_t before = RunIds().size();
    EXPECT_EQ(DeleteOldRuns(*database_, absl::Now() + time, absl::Hours(1)).value(),
              Progress::kAll);
    return before - RunIds().size();
  };
  EXPECT_EQ(sweep_after(absl::Minutes(59)), 0);
  EXPECT_EQ(sweep_after(absl::Hours(23)), 1);
  EXPECT_THAT(RunIds(), ElementsAre("repeatable", "live", "doubted"));
  EXPECT_EQ(ReadStep(*database_, "plain", 1).value(), std::nullopt);
  EXPECT_EQ(sweep_after(absl::Hours(25)), 1);
  EXPECT_THAT(RunIds(), ElementsAre("live", "doubted"));
  EXPECT_EQ(CountBlockingDoubts(*database_)->count, 1);
}

TEST_F(Tables, ALongRunIsDeletedInPortions) {
  ASSERT_TRUE(Commit(Creation("a")));
  AddRun("long", "", true, false);
  RunRecords records;
  for (int step = 2; step <= 1'000; ++step) records.steps.emplace_back().set_step(step);
  InstanceWrite write = Successor("a");
  write.run.emplace("long", std::move(records));
  ASSERT_TRUE(Commit(write));
  int portions = 1;
  const absl::Time later = absl::Now() + absl::Hours(2);
  while (DeleteOldRuns(*database_, later, absl::Hours(1)).value() == Progress::kSome) ++portions;
  EXPECT_EQ(portions, 4);
  EXPECT_EQ(Count("SELECT count(*) FROM run_entries"), 0);
}

TEST_F(Tables, DeletingAnInstanceDeletesItsHistory) {
  ASSERT_TRUE(Commit(Creation("a")));
  AddRun("run", "r", true, true);
  InstanceWrite deletion = Successor("a");
  deletion.kind = Kind::kDelete;
  ASSERT_TRUE(Commit(deletion));
  EXPECT_THAT(RunIds(), IsEmpty());
  while (PurgeDeletedInstances(*database_).value() == Progress::kSome) continue;
  EXPECT_EQ(Count("SELECT count(*) FROM runs"), 0);
  EXPECT_EQ(ReadStep(*database_, "run", 1).value(), std::nullopt);
  EXPECT_EQ(CountBlockingDoubts(*database_)->count, 0);
}

TEST_F(Tables, ARunIsAbandonedWhenItsOwnersLeaseRunsOut) {
  ASSERT_TRUE(Commit(Creation("a")));
  InstanceWrite claim = Successor("a");
  HeadOf(claim).run_id = "run";
  HeadOf(claim).run_owner = "owner";
  claim.live_run_changed = true;
  ASSERT_TRUE(Commit(claim));

  ASSERT_EQ(RenewLease(*database_, "owner", absl::Hours(1)), absl::OkStatus());
  EXPECT_TRUE(ReadHead(*database_, "a").value()->owner_has_lease);
  EXPECT_THAT(FindAbandonedInstances(*database_, "other", 10).value(), IsEmpty());

  ASSERT_EQ(RenewLease(*database_, "owner", -absl::Seconds(1)), absl::OkStatus());
  EXPECT_FALSE(ReadHead(*database_, "a").value()->owner_has_lease);
  EXPECT_THAT(FindAbandonedInstances(*database_, "other", 10).value(), ElementsAre("a"));
  EXPECT_THAT(FindAbandonedInstances(*database_, "owner", 10).value(), IsEmpty());
}

}  // namespace
}  // namespace surefoot::server
