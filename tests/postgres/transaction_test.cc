// Pipelines, locks and notices.

#include "absl/strings/str_cat.h"
#include "tests/postgres/fixture.h"

namespace surefoot::server {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Lock = Database::Lock;

class Transactions : public WithPostgres {
 protected:
  static Notices Hear(Database& database) {
    EXPECT_EQ(Ask(database, "SELECT 'arrived'"), "arrived");
    return database.TakeNotices();
  }
};

TEST_F(Transactions, ABatchMayBeFarLargerThanTheSocketsBuffers) {
  const auto database = Connect();
  const std::string large(32 << 20, '\xFF');
  std::vector<int64_t> changed(50'000);
  database->Begin(Lock::kShared);
  database->Execute("CREATE TABLE t (n BIGINT PRIMARY KEY, b {bytes})");
  for (int64_t n = 0; n < std::ssize(changed); ++n) {
    database->Execute("INSERT INTO t VALUES ($1, NULL) ON CONFLICT DO NOTHING", {n / 2},
                      &changed[n]);
  }
  // The database is still sending this answer when the next question is on its way.
  database->Execute("SELECT repeat('x', 32 << 20)");
  database->Execute("INSERT INTO t VALUES ($1, $2)", {INT64_MIN, Bytes{large}});
  ASSERT_EQ(database->Commit(), absl::OkStatus());

  for (size_t n = 0; n < changed.size(); ++n) ASSERT_EQ(changed[n], n % 2 == 0) << n;
  bool read_back = false;
  EXPECT_EQ(database->Query("SELECT n, b FROM t WHERE n < 0", {},
                            [&](const Row& row) {
                              read_back = row.Int(0) == INT64_MIN && row.View(1) == large;
                            }),
            absl::OkStatus());
  EXPECT_TRUE(read_back);
}

TEST_F(Transactions, StatementsDoNotWaitForTheirAnswers) {
  const auto holder = Connect();
  const auto waiter = Connect({.lock = absl::Seconds(20)});
  holder->Begin(Lock::kExclusive);
  waiter->Begin(Lock::kShared);
  for (int64_t i = 0; i < 1000; ++i) waiter->Execute("SELECT $1", {i});
  ASSERT_EQ(holder->Commit(), absl::OkStatus());
  EXPECT_EQ(waiter->Commit(), absl::OkStatus());
}

TEST_F(Transactions, StatementsThatFailedOrWereSkippedWorkLater) {
  const auto database = Connect();
  const auto fill = [&] {
    database->Begin(Lock::kShared);
    database->Execute("INSERT INTO t VALUES (1)");
    for (int i = 0; i < 2; ++i) database->Execute("INSERT INTO t VALUES (2)");
    return database->Commit();
  };
  EXPECT_THAT(fill(), FailsWith("\"t\" does not exist"));
  ASSERT_EQ(Ask(*database, "CREATE TABLE t (n BIGINT)"), "");
  EXPECT_EQ(fill(), absl::OkStatus());

  database->Begin(Lock::kShared);
  database->Execute("DELETE FROM t");
  database->Execute("NOT SQL");
  database->Rollback();
  EXPECT_EQ(Ask(*database, "SELECT CAST(sum(n) AS TEXT) FROM t"), "5");
}

TEST_F(Transactions, OnlySharedOnesRunSideBySide) {
  const auto holder = Connect();
  const auto waiter = Connect({.lock = kSoon});
  for (const Lock held : {Lock::kShared, Lock::kExclusive, Lock::kMigration}) {
    for (const Lock wanted : {Lock::kShared, Lock::kExclusive}) {
      holder->Begin(held);
      ASSERT_EQ(holder->Flush(), absl::OkStatus());
      waiter->Begin(wanted);
      if (held == Lock::kShared && wanted == Lock::kShared) {
        EXPECT_EQ(waiter->Commit(), absl::OkStatus());
      } else {
        EXPECT_THAT(waiter->Commit(), FailsWith("lock timeout"));
      }
      EXPECT_EQ(holder->Commit(), absl::OkStatus());
    }
  }
}

TEST_F(Transactions, NoticesReachOnlyTheOthersAndOnlyOnCommit) {
  const auto speaker = Connect();
  const auto listener = Connect();
  speaker->Begin(Lock::kShared);
  speaker->Announce({.instances = {"undone"}, .roles = {"Undone"}});
  speaker->Rollback();
  speaker->Begin(Lock::kShared);
  speaker->Announce({.instances = {"é, 'a' \\", " b "}, .roles = {"Shop"}});
  ASSERT_EQ(speaker->Commit(), absl::OkStatus());

  const Notices heard = Hear(*listener);
  EXPECT_THAT(heard.instances, ElementsAre("é, 'a' \\", " b "));
  EXPECT_THAT(heard.roles, ElementsAre("Shop"));
  EXPECT_FALSE(heard.everything);
  EXPECT_THAT(Hear(*speaker).instances, IsEmpty());
}

TEST_F(Transactions, ADeploymentInAnotherSchemaSharesNoLockAndNoNotice) {
  const TestStore elsewhere;
  const auto neighbour = OpenPostgres(elsewhere.url(), {kNever, kSoon, kNever}).value();
  const auto database = Connect();
  database->Begin(Lock::kExclusive);
  neighbour->Begin(Lock::kExclusive);
  neighbour->Announce({.instances = {"a"}});
  EXPECT_EQ(neighbour->Commit(), absl::OkStatus());
  EXPECT_EQ(database->Commit(), absl::OkStatus());
  EXPECT_THAT(Hear(*database).instances, IsEmpty());
}

TEST_F(Transactions, NoticesMayBeFarLargerThanOneNotification) {
  const auto speaker = Connect();
  const auto listener = Connect();
  Notices many;
  for (int i = 0; i < 2000; ++i) {
    many.instances.push_back(absl::StrCat(i, std::string(i % 250, 'n')));
  }
  speaker->Begin(Lock::kShared);
  speaker->Announce(many);
  ASSERT_EQ(speaker->Commit(), absl::OkStatus());
  EXPECT_TRUE(Hear(*listener).instances == many.instances);
}

}  // namespace
}  // namespace surefoot::server
