// The store as the rest of the server sees it: work goes to a connection's own loop, and its result
// comes back to the main loop, which never waits for a disk or a network.

#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "planner/base/error.h"
#include "server/base/event_loop.h"
#include "server/store/database.h"

namespace surefoot::server {

// A connection, which does its work in order. SQLite in memory has one for all lanes.
enum class Lane : uint8_t {
  kWrite,       // Transactions. Each must be short, because all the others wait for it.
  kLargeWrite,  // Of a shared store, for long commits and cleaning. SQLite has one writer, so there
                // it is kWrite.
  kRead,        // Reads of a few milliseconds at most.
  kBulkRead,    // Longer ones: a page of a list, or a portion of a long job.
  kLargeRead,   // A whole large instance, which may take seconds.
  kLease,       // Of a shared store only, so that nothing else can make a replica look dead.
};

// Work is a function that takes a Database&, calls this folder's table functions, and returns a
// Status or a StatusOr. Thread-safe.
class Store {
 public:
  // Adds its loops to `loops`, which must stop before the store is destroyed.
  static absl::StatusOr<std::unique_ptr<Store>> Create(std::unique_ptr<Database> writer,
                                                       EventLoops& loops, EventLoop& main_loop);
  explicit Store(EventLoop& main_loop) : main_loop_(main_loop) {}
  ~Store();

  // Whether other servers may write to the same data.
  bool shared() const { return shared_; }

  // Calls `done` with the work's result, on the main loop.
  template <typename Work, typename Done>
  void Run(Lane lane, Work work, Done done) {
    RunAndStay(lane, std::move(work), [this, done = std::move(done)](auto result) mutable {
      main_loop_.Post([done = std::move(done), result = std::move(result)]() mutable {
        done(std::move(result));
      });
    });
  }

  // Calls `done` on the lane's own thread. A read that the store fails is tried once more, since a
  // connection that was lost while idle is found out only by using it.
  template <typename Work, typename Done>
  void RunAndStay(Lane lane, Work work, Done done) {
    const Connection& connection = lanes_[static_cast<size_t>(lane)];
    const bool reads = lane == Lane::kRead || lane == Lane::kBulkRead || lane == Lane::kLargeRead;
    connection.loop->Post([&database = *connection.database, reads, work = std::move(work),
                           done = std::move(done)]() mutable {
      auto result = work(database);
      if (reads && absl::IsUnavailable(StatusOf(result))) result = work(database);
      done(std::move(result));
    });
  }

  // Calls `work` until it says kAll or fails, and lets the lane's other work in between. Long reads
  // hold what they have read, so only a few are under way at a time. For the main loop.
  using Portion = absl::AnyInvocable<absl::StatusOr<Progress>(Database&)>;
  using JobDone = absl::AnyInvocable<void(const absl::Status&)>;
  void RunInPortions(Lane lane, Portion work, JobDone done);

  // For recurring work that must not depend on the main loop. Only the loop's tasks may use the
  // database.
  struct Connection {
    EventLoop* loop = nullptr;
    Database* database = nullptr;
  };
  Connection lease_connection() const { return lanes_[static_cast<size_t>(Lane::kLease)]; }

 private:
  struct Job {
    Lane lane;
    Portion work;
    JobDone done;
  };

  void RunNextPortion(std::unique_ptr<Job> job);
  void StartLongReads();

  static absl::Status StatusOf(const absl::Status& status) { return status; }
  template <typename T>
  static absl::Status StatusOf(const absl::StatusOr<T>& result) {
    return result.status();
  }

  EventLoop& main_loop_;
  bool shared_ = false;
  std::vector<std::unique_ptr<Database>> databases_;  // The writer is first.
  std::array<Connection, 6> lanes_;
  std::deque<std::unique_ptr<Job>> waiting_reads_;
  int long_reads_ = 0;  // Under way.
};

}  // namespace surefoot::server
