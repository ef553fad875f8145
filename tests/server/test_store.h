#pragma once

#include <atomic>
#include <climits>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/store/database.h"

namespace surefoot::server {

class TestConnection;

// An empty store, on which a test can start any number of servers. It is SQLite in memory or,
// where SUREFOOT_TEST_POSTGRES holds a URL, a new schema in that database.
class TestStore {
 public:
  // With `shared`, it acts as a database that replicas share.
  explicit TestStore(bool shared = false);
  // A SQLite file, which is for one server at a time and gives it several connections.
  explicit TestStore(const std::filesystem::path& file) : shared_(false), url_(file) {}

  std::unique_ptr<TestConnection> Connect();

  // For PostgreSQL only: what --store takes.
  const std::string& url() const { return url_; }

 private:
  friend class TestConnection;

  bool shared_;
  std::string url_;
  // SQLite has one connection for all, and no notices of its own.
  std::shared_ptr<Database> sqlite_;
  std::vector<Notices> announced_;
};

// A connection that can be made to fail. Those that ConnectAgain makes follow its settings.
class TestConnection final : public Database {
 public:
  enum class Fault : uint8_t {
    kNone,
    kWritesFail,    // As on a full disk.
    kAnswerIsLost,  // Commits are applied, but report an error.
    kEverythingFails,
  };

  // `first` is null for a server's first connection.
  TestConnection(TestStore& store, std::shared_ptr<Database> inner, TestConnection* first);

  bool shared() const override { return store_.shared_; }
  absl::StatusOr<std::unique_ptr<Database>> ConnectAgain() override;
  absl::Status Adopt() override { return inner().Adopt(); }
  absl::Status Query(const char* sql, SqlValues values,
                     absl::FunctionRef<void(const Row&)> visit) override;
  absl::Status QueryEach(const char* sql, std::span<const std::string_view> keys,
                         absl::FunctionRef<void(const Row&)> visit) override;
  void Begin(Lock lock) override;
  void Execute(const char* sql, SqlValues values, int64_t* changed) override {
    inner().Execute(sql, values, changed);
  }
  absl::Status Flush() override { return inner().Flush(); }
  absl::Status Commit() override;
  void Rollback() override { inner().Rollback(); }
  void Announce(const Notices& notices) override;
  Notices TakeNotices() override;

  Fault fault = Fault::kNone;
  int faulty_commits = INT_MAX;  // After so many, the fault is gone.
  std::atomic<int> commits = 0;
  std::atomic<int> queries = 0;
  std::function<void()> after_next_query;
  std::function<void()> before_next_transaction;

 private:
  absl::Status Ask(absl::FunctionRef<absl::Status()> query);
  Database& inner() { return *inner_; }

  TestStore& store_;
  std::shared_ptr<Database> inner_;
  TestConnection& first_;
  size_t heard_;
};

}  // namespace surefoot::server
