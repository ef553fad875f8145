// Hands the instances that are due to this server's workers, oldest first.
//
// It hears of every write on this server, and of other servers' through notices. Neither is relied
// on: all that is due is in the store, and each queue is read again every second.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/runs/due_queue.h"
#include "server/runs/offer.h"
#include "server/runs/open_runs.h"
#include "surefoot/v1/work.pb.h"

namespace surefoot::server {

// One Serve, as the dispatcher sees it.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual void Tell(v1::Serving serving) = 0;
  // The worker must pass the offer to Dispatcher::Release or TakeBack when it is done with it.
  virtual void Assign(Offer offer, int64_t role_version) = 0;

  int concurrency = 1;

 private:
  friend class Dispatcher;

  int in_hand_ = 0;
  bool joined_ = false;
};

using WorkerPtr = std::shared_ptr<Worker>;

// For the loop's tasks.
class Dispatcher final : private InstanceListener {
 public:
  Dispatcher(const RunContext& context, const OpenRuns& runs, Metrics& metrics);

  // A worker joins once for each of its roles, and quits them all at once.
  void Join(const WorkerPtr& worker, v1::ServedRole bodies, RolePtr version);
  void Quit(Worker& worker);

  // The offer's run has ended, and has left the instance's status as it should be.
  void Release(Worker& worker, const Offer& offer);
  // See MakeTakingBack.
  void TakeBack(const WorkerPtr& worker, Offer offer, std::optional<std::string> refusal);

  // Hands out what it can, in a task of its own.
  void DispatchSoon();

 private:
  // One worker's place in one role.
  struct Seat {
    WorkerPtr worker;
    v1::ServedRole bodies;
    bool has_all_bodies = false;
  };

  struct ServedRole {
    RolePtr version;  // Null while there is none that can be used.
    bool loading = false;
    std::vector<Seat> seats;
    size_t next_seat = 0;  // Workers take turns.
    std::shared_ptr<DueQueue> runs;
    std::shared_ptr<DueQueue> doubts;
  };

  void OnRest(const InstanceHead& head) override;
  void OnNotices(const Notices& notices) override;

  void Poll();
  void LoadRole(const std::string& name);
  void SetVersion(const std::string& name, ServedRole& role,
                  const absl::StatusOr<RolePtr>& version);
  static void Introduce(const std::string& name, const ServedRole& role, Seat& seat);
  void CountWorkers(const std::string& name, const ServedRole& role);

  bool DispatchOne();
  static std::optional<size_t> FindSeat(const ServedRole& role, Errand errand);
  void OnOffered(const WorkerPtr& worker, const RolePtr& version, const std::string& name,
                 absl::StatusOr<Offer> offer);
  void Forget(Worker& worker, const std::string& name);

  const ServerContext& context_;
  Instances& instances_;
  const OpenRuns& runs_;
  Metrics& metrics_;

  std::map<std::string, ServedRole> roles_;
  // The instances that are being offered or are with workers. One that has come to rest meanwhile
  // has its head here, and is looked at again when it is released.
  absl::flat_hash_map<std::string, std::unique_ptr<InstanceHead>> in_hand_;
  int offering_ = 0;
  bool dispatch_posted_ = false;
  bool polling_ = false;
};

}  // namespace surefoot::server
