#include "server/store/sqlite_checkpoints.h"

#include <chrono>
#include <utility>

namespace surefoot::server {
namespace {

// Small commits write the same pages again and again, so a long log saves work.
constexpr int kDuePages = 4'000;
constexpr int kFewPages = 1'000;
// For each so many pages in the log, the writer gives the thread a pause in which to catch up.
constexpr int kManyPages = 16'000;
constexpr std::chrono::milliseconds kPause(25);

// Returns how many pages of the log are now in the database. After a failure the next one retries.
int Checkpoint(sqlite3* db) {
  int moved = 0;
  const int code =
      sqlite3_wal_checkpoint_v2(db, "main", SQLITE_CHECKPOINT_PASSIVE, nullptr, &moved);
  return code == SQLITE_OK ? moved : 0;
}

// SQLite syncs the database only in a checkpoint that reaches the end of the log. That is the
// writer's, which would then wait for all the pages that the thread has moved.
void SyncDatabase(sqlite3* db) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  if (file != nullptr && file->pMethods != nullptr) file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
}

}  // namespace

SqliteCheckpoints::SqliteCheckpoints(sqlite3* writer)
    : writer_(writer),
      thread_([this, file = std::string(sqlite3_db_filename(writer, "main"))] { Work(file); }) {
  const auto hook = [](void* self, sqlite3* /*db*/, const char* /*name*/, int log_pages) {
    static_cast<SqliteCheckpoints*>(self)->AfterCommit(log_pages);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(writer, hook, this);
}

SqliteCheckpoints::~SqliteCheckpoints() {
  sqlite3_wal_hook(writer_, nullptr, nullptr);
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void SqliteCheckpoints::AfterCommit(int log_pages) {
  std::unique_lock lock(mutex_);
  if (log_pages < log_pages_) moved_pages_ = 0;  // The log has started again.
  log_pages_ = log_pages;
  if (log_pages < kDuePages) return;
  if (!wanted_ && log_pages - moved_pages_ <= kFewPages) {
    Checkpoint(writer_);
    return;
  }
  if (!std::exchange(wanted_, true)) changed_.notify_all();
  if (log_pages < kManyPages) return;
  changed_.wait_for(lock, kPause * (log_pages / kManyPages), [&] { return !wanted_; });
}

void SqliteCheckpoints::Work(const std::string& file) {
  sqlite3* db = nullptr;
  sqlite3_open_v2(file.c_str(), &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return wanted_ || stopping_; });
    if (stopping_) break;
    lock.unlock();
    // A connection finds the log when it first reads.
    sqlite3_exec(db, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA schema_version",
                 nullptr, nullptr, nullptr);
    const int moved = Checkpoint(db);
    if (moved > 0) SyncDatabase(db);
    lock.lock();
    moved_pages_ = moved;
    wanted_ = false;
    changed_.notify_all();
  }
  sqlite3_close(db);
}

}  // namespace surefoot::server
