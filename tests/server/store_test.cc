// What every store must do.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/store/doubt_table.h"
#include "server/store/instance_table.h"
#include "server/store/lease_table.h"
#include "server/store/role_table.h"
#include "server/store/run_table.h"
#include "tests/server/test_store.h"

namespace surefoot::server {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Kind = InstanceWrite::Kind;

class Store : public ::testing::Test {
 protected:
  Store() {
    v1::StoredRole role;
    role.mutable_role()->set_name("R");
    role.set_version(1);
    role.set_etag("etag");
    database_->Begin(Database::Lock::kExclusive);
    WriteRole(*database_, role);
    EXPECT_EQ(database_->Commit(), absl::OkStatus());
  }

  InstanceWrite Creation(const std::string& name) {
    return {
        .kind = Kind::kCreate,
        .head = {.id = ++last_id_, .name = name, .role = "R", .revision = 1, .role_etag = "etag"}};
  }

  InstanceWrite Successor(const std::string& name) {
    InstanceWrite write{.head = ReadHead(*database_, name).value().value()};
    ++write.head.revision;
    return write;
  }

  bool Commit(const InstanceWrite& write) {
    return CommitWrites(*database_, {&write, 1}).value()[0];
  }

  // Stores a run of the instance `a`.
  void AddRun(const std::string& id, const std::string& request_id, bool ended, bool doubted) {
    InstanceWrite write = Successor("a");
    write.run_id = id;
    v1::Run& header = write.run.emplace().header.emplace();
    header.set_id(id);
    header.set_request_id(request_id);
    if (ended) header.mutable_end_time();
    write.run->steps.emplace_back().set_step(1);
    if (doubted) write.run->keep_doubt.emplace().doubt.set_run_id(id);
    ASSERT_TRUE(Commit(write));
  }

  std::vector<std::string> RunIds() {
    std::vector<std::string> ids;
    const std::vector<v1::Run> runs = ListRunHeaders(*database_, 0, "", 100).value();
    ids.reserve(runs.size());
    for (const v1::Run& run : runs) ids.push_back(run.id());
    return ids;
  }

  TestStore store_;
  const std::unique_ptr<TestConnection> database_ = store_.Connect();
  int64_t last_id_ = 0;
};

TEST_F(Store, AgreesWithAModelOnRandomBatches) {
  std::mt19937_64 random(1);
  const std::vector<Value> values = {
      Value(),           Value::Bool(false),        Value::Int(INT64_MIN), Value::Double(0.1),
      Value::String(""), Value::String({"a\0é", 4})};
  using Values = std::map<std::string, Value>;
  std::map<std::string, Values> model;
  for (int round = 0; round < 300; ++round) {
    std::vector<InstanceWrite> writes;
    std::vector<bool> expected;
    for (const std::string name : {"c", "a", "B", "é"}) {
      const bool exists = model.contains(name);
      const bool loses = random() % 4 == 0;
      InstanceWrite write = exists && random() % 8 != 0 ? Successor(name) : Creation(name);
      if (write.kind == Kind::kUpdate && random() % 8 == 0) write.kind = Kind::kDelete;
      if (loses && write.kind == Kind::kUpdate) {
        --write.head.revision;
      } else if (loses) {
        write.head.role_etag = "older";
      }
      write.values = {{absl::StrCat("v", random() % 3), values[random() % values.size()]}};
      expected.push_back(!loses && exists != (write.kind == Kind::kCreate));
      if (expected.back()) model[name][write.values[0].name] = write.values[0].value;
      if (expected.back() && write.kind == Kind::kDelete) model.erase(name);
      writes.push_back(std::move(write));
    }
    ASSERT_EQ(CommitWrites(*database_, writes).value(), expected) << "round " << round;

    std::vector<std::pair<const std::string, Values>> stored;
    const std::vector<InstanceHead> heads = ListHeads(*database_, "R", "", 100).value();
    for (const InstanceHead& head : heads) {
      Values& found = stored.emplace_back(head.name, Values()).second;
      const std::vector<NamedValue> read = ReadValues(*database_, head.id).value();
      for (const NamedValue& value : read) found[value.name] = value.value;
    }
    ASSERT_TRUE(std::ranges::equal(stored, model)) << "round " << round;
  }
}

TEST_F(Store, AFailedStatementUndoesItsTransactionAndNoOther) {
  database_->Begin(Database::Lock::kExclusive);
  EraseRole(*database_, "R");
  database_->Execute("INSERT INTO roles VALUES (NULL, NULL, NULL)", {}, nullptr);
  EXPECT_TRUE(absl::IsUnavailable(database_->Commit()));
  EXPECT_EQ(ReadRoleEtag(*database_, "R").value(), "etag");
  EXPECT_TRUE(Commit(Creation("a")));
}

TEST_F(Store, RetentionSparesLiveRunsDoubtsAndFreshRequestIds) {
  ASSERT_TRUE(Commit(Creation("a")));
  AddRun("doubted", "", true, true);
  AddRun("live", "", false, false);
  AddRun("plain", "", true, false);
  AddRun("repeatable", "r", true, false);
  const auto sweep_after = [&](absl::Duration time) {
    return DeleteOldRuns(*database_, absl::Now() + time, absl::Hours(1), 100).value();
  };
  EXPECT_EQ(sweep_after(absl::Minutes(59)), 0);
  EXPECT_EQ(sweep_after(absl::Hours(23)), 1);
  EXPECT_THAT(RunIds(), ElementsAre("repeatable", "live", "doubted"));
  EXPECT_EQ(ReadStep(*database_, "plain", 1).value(), std::nullopt);
  EXPECT_EQ(sweep_after(absl::Hours(25)), 1);
  EXPECT_THAT(RunIds(), ElementsAre("live", "doubted"));
  EXPECT_EQ(CountBlockingDoubts(*database_)->count, 1);
}

TEST_F(Store, DeletingAnInstanceDeletesItsHistory) {
  ASSERT_TRUE(Commit(Creation("a")));
  AddRun("run", "r", true, true);
  InstanceWrite deletion = Successor("a");
  deletion.kind = Kind::kDelete;
  ASSERT_TRUE(Commit(deletion));
  EXPECT_THAT(RunIds(), IsEmpty());
  EXPECT_EQ(ReadStep(*database_, "run", 1).value(), std::nullopt);
  EXPECT_EQ(CountBlockingDoubts(*database_)->count, 0);
}

TEST_F(Store, ARunIsAbandonedWhenItsOwnersLeaseRunsOut) {
  ASSERT_TRUE(Commit(Creation("a")));
  InstanceWrite claim = Successor("a");
  claim.head.run_id = "run";
  claim.head.run_owner = "owner";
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
