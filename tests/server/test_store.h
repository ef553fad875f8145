#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/store/database.h"

namespace surefoot::server {

class TestConnection;

// An empty store, on which a test can start any number of servers.
class TestStore {
 public:
  // With `shared`, it acts as a database that replicas share.
  explicit TestStore(bool shared = false);

  std::unique_ptr<TestConnection> Connect();

 private:
  friend class TestConnection;

  bool shared_;
  std::shared_ptr<Database> database_;
  std::vector<Notices> announced_;
};

// A connection that can be made to fail.
class TestConnection final : public Database {
 public:
  enum class Fault : uint8_t {
    kNone,
    kWritesFail,    // As on a full disk.
    kAnswerIsLost,  // Commits are applied, but report an error.
    kEverythingFails,
  };

  explicit TestConnection(TestStore& store) : store_(store), heard_(store.announced_.size()) {}

  bool shared() const override { return store_.shared_; }
  absl::Status Adopt() override { return inner().Adopt(); }
  absl::Status Query(const char* sql, SqlValues values,
                     absl::FunctionRef<void(const Row&)> visit) override;
  void Begin(Lock lock) override { inner().Begin(lock); }
  void Execute(const char* sql, SqlValues values, int64_t* changed) override {
    inner().Execute(sql, values, changed);
  }
  absl::Status Flush() override { return inner().Flush(); }
  absl::Status Commit() override;
  void Rollback() override { inner().Rollback(); }
  void Announce(const Notices& notices) override { store_.announced_.push_back(notices); }
  Notices TakeNotices() override;

  Fault fault = Fault::kNone;
  int commits = 0;

 private:
  Database& inner() { return *store_.database_; }

  TestStore& store_;
  size_t heard_;
};

}  // namespace surefoot::server
