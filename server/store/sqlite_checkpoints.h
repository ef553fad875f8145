#pragma once

#include <sqlite3.h>

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace surefoot::server {

// Moves the write-ahead log into the database on a thread of its own, while commits go on. The log
// can start again only once all of it is moved, so the writer moves the last few pages itself.
//
// The thread begins only while some of the log is unmoved, and never beside the writer's own
// checkpoint. So the writer cannot start the log again under a checkpoint that is just beginning.
class SqliteCheckpoints {
 public:
  // `writer` must be in WAL mode, and outlive this.
  explicit SqliteCheckpoints(sqlite3* writer);
  ~SqliteCheckpoints();

 private:
  void AfterCommit(int log_pages);
  void Work(const std::string& file);

  sqlite3* const writer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool wanted_ = false;  // A checkpoint is due or under way on the thread.
  bool stopping_ = false;
  int moved_pages_ = 0;
  int log_pages_ = 0;
  std::thread thread_;
};

}  // namespace surefoot::server
