// SQLite files: opening, locking and migrating.

#include "server/store/schema.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "server/store/open.h"
#include "server/store/role_table.h"
#include "server/store/sqlite.h"
#include "tests/support/scratch_folder.h"

namespace surefoot::server {
namespace {

using ::testing::HasSubstr;

class StoreFile : public ::testing::Test {
 protected:
  std::string Refusal() const { return std::string(OpenStore(path_).status().message()); }

  std::string Contents() const { return testing::ReadFile(path_); }

  absl::Status MigrateFurther(const Migration& extra) const {
    std::vector<Migration> migrations(Migrations().begin(), Migrations().end());
    migrations.push_back(extra);
    return Migrate(*OpenSqlite(path_).value(), migrations);
  }

  static std::string Ask(Database& database, const char* sql) {
    std::string answer;
    EXPECT_EQ(database.Query(sql, {}, [&](const Row& row) { answer = row.String(0); }),
              absl::OkStatus());
    return answer;
  }

  testing::ScratchFolder folder_;
  const std::string path_ = folder_ / "store.db";
};

TEST_F(StoreFile, SyncsEveryCommit) {
  const auto database = OpenStore(path_).value();
  EXPECT_EQ(Ask(*database, "PRAGMA journal_mode"), "wal");
  EXPECT_EQ(Ask(*database, "PRAGMA synchronous"), "2");  // FULL
}

TEST_F(StoreFile, IsForOneServerAtATimeUnderAnyName) {
  auto first = OpenStore(path_).value();
  EXPECT_THAT(Refusal(), HasSubstr("another surefootd"));
  std::filesystem::create_symlink(path_, folder_ / "link.db");
  EXPECT_FALSE(OpenStore(folder_ / "link.db").ok());
  first.reset();
  EXPECT_EQ(Refusal(), "");
}

TEST_F(StoreFile, AMigrationKeepsTheData) {
  v1::StoredRole role;
  role.mutable_role()->set_name("Kept");
  role.set_etag("e");
  {
    const auto database = OpenStore(path_).value();
    database->Begin(Database::Lock::kExclusive);
    WriteRole(*database, role);
    ASSERT_EQ(database->Commit(), absl::OkStatus());
  }
  ASSERT_EQ(MigrateFurther({"ALTER TABLE roles ADD COLUMN extra BIGINT DEFAULT 7"}),
            absl::OkStatus());
  EXPECT_EQ(Ask(*OpenSqlite(path_).value(), "SELECT name || extra FROM roles"), "Kept7");
}

TEST_F(StoreFile, AMigrationThatFailsLeavesTheOldVersion) {
  ASSERT_EQ(Refusal(), "");
  EXPECT_FALSE(MigrateFurther({"DROP TABLE roles", "NOT SQL"}).ok());
  EXPECT_EQ(Ask(*OpenStore(path_).value(), "SELECT count(*) FROM roles"), "0");
}

TEST_F(StoreFile, ANewerOneIsRefusedUntouched) {
  ASSERT_EQ(MigrateFurther({"CREATE TABLE future (x BIGINT)"}), absl::OkStatus());
  const std::string before = Contents();
  EXPECT_THAT(Refusal(), HasSubstr("a newer Surefoot"));
  EXPECT_EQ(Contents(), before);
}

TEST_F(StoreFile, AnotherProgramsIsRefusedUntouched) {
  OpenSqlite(path_).value()->Execute("CREATE TABLE recipes (name TEXT)");
  const std::string before = Contents();
  EXPECT_THAT(Refusal(), HasSubstr("another program's"));
  EXPECT_EQ(Contents(), before);

  std::ofstream(path_) << "name: Soldier\n";
  EXPECT_THAT(Refusal(), HasSubstr("not a database"));
  EXPECT_EQ(Contents(), "name: Soldier\n");
}

}  // namespace
}  // namespace surefoot::server
