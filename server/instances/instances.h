// The instances in use, and the group commit through which they change.
//
// Each instance takes its operations one at a time. An operation looks at the instance as stored
// and decides on a write; the writes of all instances wait for the end of the loop's round and are
// committed together; only then does the copy in memory change and the operation finish. So
// nothing is seen or acknowledged before it is durable, and the busier the server is, the more
// each commit carries. Instances that must first be read are read together in the same way.

#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "server/base/event_loop.h"
#include "server/instances/instance.h"
#include "server/telemetry/metrics.h"

namespace surefoot::server {

class InstanceObserver {
 public:
  virtual ~InstanceObserver() = default;
  // The instance was written or read again. `now` is null if it is gone.
  virtual void OnChange(const Instance* now, std::span<const NamedValue> changed) = 0;
  // The server is stopping, and its runs have ended.
  virtual void OnShutdown() {}
};

// The place of one instance name in memory.
struct Resident {
  // The id of the live run, on this server or another; or empty.
  const std::string& run_id() const {
    return local_run.empty() && instance ? instance->head.run_id : local_run;
  }

  std::string name;
  std::optional<Instance> instance;  // Absent if there is none by that name.
  // Set by a run on this server for as long as it lives. It may not be stored yet.
  std::string local_run;
  // Change it only from an operation, or through Instances::Forget. While there are any, the
  // resident stays in memory.
  std::vector<InstanceObserver*> observers;
};

class Operation {
 public:
  virtual ~Operation() = default;

  // Sets `write` if there is something to store.
  virtual absl::Status Decide(Resident& resident, std::optional<InstanceWrite>& write) = 0;
  // The write lost a race. Decide is called again, once the instance has been read again.
  virtual void Retract() {}
  // Called once: with OK after the write was stored, with Decide's error, or with the store's.
  virtual void Finish(Resident& resident, const absl::Status& status) = 0;

  // True if Decide may see an instance that other servers have changed since, because every
  // decision that matters is a write, which would lose the race.
  virtual bool tolerates_lag() const { return false; }
};

// For the loop's tasks.
class Instances {
 public:
  // `self` names this server as the owner of runs.
  Instances(Database& database, EventLoop& loop, RoleCatalog& roles, Metrics& metrics,
            std::string self, size_t cache_bytes);
  ~Instances();

  // The operation may finish before this returns, or wait for a read. If a stored run of the
  // instance has been abandoned, that is ended first.
  void Submit(const std::string& name, std::unique_ptr<Operation> operation);

  void Forget(const std::string& name, InstanceObserver& observer);

  // Reads the instance again, for its observers' sake and to end an abandoned run. If the store
  // fails, RetryVisits tries again.
  void Visit(const std::string& name);
  void RetryVisits();
  // Visits the instances among `notices` that have observers.
  void Heed(const Notices& notices);
  void AnnounceShutdown();

  // Some instance of the role that has a run on this server, or empty.
  std::string FindRunning(const std::string& role) const;

  const std::string& self() const { return self_; }

 private:
  struct Entry;
  class Visitor;

  void Pump(Entry& entry);
  bool MustRead(const Entry& entry) const;
  void Read();
  absl::Status Refresh(Entry& entry, InstanceHead* head);
  bool IsAbandoned(const Entry& entry) const;
  void Commit();
  void Settle(Entry& entry, const InstanceWrite& write, const absl::StatusOr<bool>& applied);
  void Park(Entry& entry);

  Database& database_;
  EventLoop& loop_;
  RoleCatalog& roles_;
  Metrics& metrics_;
  const std::string self_;
  const size_t cache_bytes_;

  absl::flat_hash_map<std::string, std::unique_ptr<Entry>> entries_;
  std::list<Entry*> parked_;  // Those not in use, least recently used first.
  size_t parked_bytes_ = 0;
  std::vector<Entry*> unread_;
  std::vector<InstanceWrite> batch_;
  std::vector<InstanceWrite> committing_;  // Swapped with the batch, so that both keep their room.
  absl::flat_hash_set<std::string> failed_visits_;
};

}  // namespace surefoot::server
