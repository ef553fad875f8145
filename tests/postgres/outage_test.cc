// Databases and replicas that die or freeze.

#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "tests/postgres/fixture.h"

namespace surefoot::server {
namespace {

using testing::Eventually;
using ::testing::HasSubstr;

class Outage : public WithPostgres {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(WithPostgres::SetUp());
    ASSERT_EQ(Ask(*Connect(), "CREATE TABLE t AS SELECT '' AS log"), "");
  }

  static void StartAppending(Database& database, std::string_view text) {
    database.Begin(Database::Lock::kShared);
    database.Execute("UPDATE t SET log = log || $1", {text});
  }

  static absl::Status Append(Database& database, std::string_view text) {
    StartAppending(database, text);
    return database.Commit();
  }

  static bool Recovers(Database& database) {
    return Eventually([&] { return Ask(database, "SELECT 'back'") == "back"; });
  }

  std::string Appended() const { return Ask(*Connect(), "SELECT log FROM t"); }
};

TEST_F(Outage, CallsFailWhileTheDatabaseIsDownAndWorkOnceItIsBack) {
  const auto database = Connect();
  ASSERT_EQ(Append(*database, "a"), absl::OkStatus());
  Control({"postgres_control", "stop", "--mode", "immediate"});
  for (int i = 0; i < 100; ++i) EXPECT_THAT(Append(*database, "x"), FailsWith("the store failed"));
  EXPECT_FALSE(database->TakeNotices().everything);
  Control({"postgres_control", "start"});

  EXPECT_TRUE(Eventually([&] { return database->TakeNotices().everything; }));
  EXPECT_FALSE(database->TakeNotices().everything);
  EXPECT_EQ(Append(*database, "b"), absl::OkStatus());
  EXPECT_EQ(Appended(), "ab");

  const auto other = Connect();
  other->Begin(Database::Lock::kShared);
  other->Announce({.instances = {"a"}});
  ASSERT_EQ(other->Commit(), absl::OkStatus());
  EXPECT_TRUE(Eventually([&] { return !database->TakeNotices().instances.empty(); }));
}

TEST_F(Outage, TheRestOfATransactionDoesNotRunOnANewConnection) {
  const auto database = Connect();
  StartAppending(*database, "x");
  ASSERT_EQ(database->Flush(), absl::OkStatus());
  Control({"restart_postgres"});
  EXPECT_FALSE(database->Flush().ok());
  EXPECT_THAT(Ask(*database, "UPDATE t SET log = 'y'"), HasSubstr("the store failed"));
  database->Execute("UPDATE t SET log = 'z'");
  EXPECT_FALSE(database->Commit().ok());
  EXPECT_TRUE(Recovers(*database));
  EXPECT_EQ(Appended(), "");
}

TEST_F(Outage, AFrozenDatabaseIsWaitedForOnlyOnce) {
  const auto database = Connect({.answer = absl::Seconds(1)});
  const pid_t session = std::stoi(Ask(*database, "SELECT CAST(pg_backend_pid() AS TEXT)"));
  const pid_t postmaster = std::stoi(testing::ReadFile(DataFolder() + "postmaster.pid"));
  {
    for (const pid_t pid : {session, postmaster}) kill(pid, SIGSTOP);
    const absl::Cleanup thaw = [&] {
      for (const pid_t pid : {session, postmaster}) kill(pid, SIGCONT);
    };
    database->Begin(Database::Lock::kExclusive);
    EXPECT_THAT(database->Commit(), FailsWith("did not answer for 1s"));
    // At a second each, these would outlast the suite's limit.
    for (int i = 0; i < 10'000; ++i) ASSERT_FALSE(Append(*database, "x").ok());
  }
  EXPECT_TRUE(Recovers(*database));
  EXPECT_EQ(Appended(), "");
}

TEST_F(Outage, ACommitThatWasGivenUpCannotLandAfterALaterRead) {
  const auto holder = Connect();
  const auto database = Connect({.answer = absl::Seconds(1)});
  StartAppending(*holder, "a");
  ASSERT_EQ(holder->Flush(), absl::OkStatus());
  EXPECT_THAT(Append(*database, "x"), FailsWith("did not answer"));
  ASSERT_TRUE(Recovers(*database));
  ASSERT_EQ(holder->Commit(), absl::OkStatus());
  ASSERT_EQ(Append(*holder, "b"), absl::OkStatus());  // Behind any that still waited for the row.
  EXPECT_EQ(Appended(), "ab");
}

TEST_F(Outage, AReplicaFrozenBetweenRoundTripsLosesItsLocks) {
  const auto frozen = Connect({.frozen_replica = kSoon});
  StartAppending(*frozen, "x");
  ASSERT_EQ(frozen->Flush(), absl::OkStatus());
  EXPECT_EQ(Append(*Connect(), "a"), absl::OkStatus());
  EXPECT_FALSE(frozen->Commit().ok());
  EXPECT_TRUE(Recovers(*frozen));
  EXPECT_EQ(Appended(), "a");
}

TEST_F(Outage, AReplicaFrozenHalfwayThroughAPipelineLosesItsLocks) {
  const auto frozen = Connect();
  const auto other = Connect({.frozen_replica = absl::Seconds(1), .lock = kSoon});
  StartAppending(*frozen, "x");
  frozen->Execute("SELECT length($1)", {std::string(100'000, ' ')});  // So much is sent at once.
  ASSERT_TRUE(Eventually([&] {
    return Ask(*other, "SELECT 'held' FROM pg_locks WHERE relation = CAST('t' AS regclass)") ==
           "held";
  }));
  EXPECT_TRUE(Eventually([&] { return Append(*other, "a").ok(); }));
  EXPECT_FALSE(frozen->Commit().ok());
  EXPECT_EQ(Appended(), "a");
}

}  // namespace
}  // namespace surefoot::server
