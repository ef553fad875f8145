#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "server/store/postgres.h"
#include "tests/server/test_store.h"
#include "tests/support/process.h"

namespace surefoot::server {

// A test with an empty schema of its own, in the database that `./dev test postgres` starts.
class WithPostgres : public ::testing::Test {
 protected:
  static constexpr absl::Duration kSoon = absl::Milliseconds(200);
  static constexpr absl::Duration kNever = absl::Minutes(5);

  // A test shortens only the time-out that it is about.
  struct Limits {
    absl::Duration frozen_replica = kNever;
    absl::Duration lock = kNever;
    absl::Duration answer = kNever;
  };

  void SetUp() override { ASSERT_NE(store_.url(), "") << "run this through ./dev test postgres"; }

  std::unique_ptr<Database> Connect(const Limits& limits) const {
    return OpenPostgres(store_.url(), {limits.frozen_replica, limits.lock, limits.answer}).value();
  }
  std::unique_ptr<Database> Connect() const { return Connect(Limits()); }

  // The first column of the last row, or the error.
  static std::string Ask(Database& database, const char* sql) {
    std::string answer;
    const absl::Status status =
        database.Query(sql, {}, [&](const Row& row) { answer = row.String(0); });
    return status.ok() ? answer : std::string(status.message());
  }

  // Runs a function of tests/support/postgres.sh.
  static void Control(std::vector<std::string> command) {
    command.insert(command.begin(), SUREFOOT_SOURCE_DIR "/tests/support/postgres.sh");
    testing::Process process(command);
    EXPECT_EQ(process.Wait(), 0) << process.Stderr();
  }

  static std::string DataFolder() { return std::getenv("POSTGRES_FOLDER") + std::string("/data/"); }

  TestStore store_;
};

MATCHER_P(FailsWith, text, "") {
  return absl::IsUnavailable(arg) && arg.message().find(text) != absl::string_view::npos;
}

}  // namespace surefoot::server
