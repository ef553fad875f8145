#include <gtest/gtest.h>

#include <filesystem>

#include "server/store/open.h"
#include "tests/support/scratch_folder.h"

namespace surefoot::server {
namespace {

// A copy of the files is what a crash would leave.
TEST(SqliteCheckpoints, KeepTheLogShortAndLoseNothing) {
  constexpr int64_t kRows = 1'000;
  const testing::ScratchFolder folder;
  const std::string file = folder / "store.db";
  auto database = OpenStore(file).value();
  for (int64_t row = 0; row < kRows; ++row) {
    database->Begin(Database::Lock::kShared);
    if (row == 0) database->Execute("CREATE TABLE filler (number BIGINT, bytes BLOB)");
    database->Execute("INSERT INTO filler VALUES ($1, zeroblob(200000))", {row});
    ASSERT_EQ(database->Commit(), absl::OkStatus());
    ASSERT_LT(std::filesystem::file_size(file + "-wal"), 140'000'000);
  }
  const std::string copy = folder / "copy.db";
  for (const char* part : {"-wal", ""}) std::filesystem::copy(file + part, copy + part);

  const auto recovered = OpenStore(copy).value();
  std::string found;
  const auto read = [&](const Row& row) { found += row.String(0) + " "; };
  ASSERT_EQ(recovered->Query("PRAGMA integrity_check", {}, read), absl::OkStatus());
  ASSERT_EQ(recovered->Query("SELECT count(DISTINCT number) FROM filler", {}, read),
            absl::OkStatus());
  EXPECT_EQ(found, "ok 1000 ");
}

}  // namespace
}  // namespace surefoot::server
