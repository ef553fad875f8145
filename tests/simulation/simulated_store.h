// The real tables in SQLite, behind connections that fail, lose answers and overtake each other.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/store/database.h"
#include "tests/simulation/scheduler.h"

namespace surefoot::simulation {

// A fault in the server, to show that the simulation finds it.
struct Plant {
  std::string sql;          // These words in any statement
  std::string replacement;  // are replaced with those.
  bool hide_failed_commits = false;
};

// How one server's connections are doing.
struct Link {
  absl::Duration cut_until;
  absl::Duration disk_full_until;
};

// A transaction is one step, but between any two other statements other strands may run.
class SimulatedStore {
 public:
  SimulatedStore(Scheduler& scheduler, bool shared, Plant plant);

  // `link` must outlive it, and those that it makes.
  std::unique_ptr<server::Database> Connect(const Link& link);
  // With no faults.
  server::Database& truth() { return *truth_; }

  bool flaky = false;  // Whether statements and commits fail at random.
  std::function<void()> after_commit;
  int failed_commits = 0;
  int lost_races = 0;

 private:
  class Connection;

  // With the plant, and the simulation's time in place of the database's.
  const char* Rewritten(const char* sql);

  Scheduler& scheduler_;
  const bool shared_;
  const Plant plant_;
  const std::unique_ptr<server::Database> sqlite_;
  const Link sound_link_;
  std::unique_ptr<server::Database> truth_;
  std::map<const char*, std::string> rewritten_;
  absl::Duration clock_;  // As last stored.
  std::vector<std::pair<const Link*, server::Notices>> announced_;
  int overtakings_ = 0;  // Those that are on the stack.
};

}  // namespace surefoot::simulation
