#pragma once

#include <sqlite3.h>

#include <string>

#include "tests/bench/service/load.h"

namespace surefoot::bench {

// The least that a durable write can be: one small row, with the real store's durability.
class BareStore {
 public:
  explicit BareStore(const std::string& path) {
    sqlite3_open(path.c_str(), &database_);
    sqlite3_exec(database_,
                 "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (x)",
                 nullptr, nullptr, nullptr);
    sqlite3_prepare_v2(database_, "INSERT INTO t VALUES (zeroblob(128))", -1, &insert_, nullptr);
  }
  BareStore(const BareStore&) = delete;
  BareStore& operator=(const BareStore&) = delete;
  ~BareStore() {
    sqlite3_finalize(insert_);
    sqlite3_close(database_);
  }

  void Commit() {
    if (sqlite3_step(insert_) != SQLITE_DONE) Fail(sqlite3_errmsg(database_));
    sqlite3_reset(insert_);
  }

 private:
  sqlite3* database_ = nullptr;
  sqlite3_stmt* insert_ = nullptr;
};

}  // namespace surefoot::bench
