// The instances of one server.
//
// One that is in use has a mailbox, which takes its operations one at a time. An operation looks at
// the instance as stored and decides on a write; the writes of all instances are committed
// together; only then does the copy in memory change and the answer leave. So nothing is seen or
// acknowledged before it is durable. Idle instances stay in the catalog's cache while it has room.

#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/instances/context.h"
#include "server/instances/group_commit.h"
#include "server/instances/instance_loader.h"
#include "server/instances/mailbox.h"
#include "server/instances/role_loader.h"

namespace surefoot::server {

// For the loop's tasks.
class Instances {
 public:
  explicit Instances(const ServerContext& context)
      : context_(context),
        loader_(context),
        commits_(context, Lane::kWrite),
        large_commits_(context, Lane::kLargeWrite) {}

  // The operation may finish before this returns. If a stored run of the instance has been
  // abandoned, that is ended first.
  void Submit(const std::string& name, std::unique_ptr<Operation> operation);

  // Calls `done` with the instance as stored, or with INSTANCE_NOT_FOUND. From then on `watcher`,
  // if it is given and there is no error, hears of every change.
  void Get(const std::string& name, absl::AnyInvocable<void(absl::StatusOr<InstancePtr>)> done,
           InstanceWatcher* watcher = nullptr);
  void RemoveWatcher(const std::string& name, InstanceWatcher& watcher);
  size_t CountWatchers(const std::string& name) const;

  // Reads the instance again, for its watchers' sake and to end an abandoned run. If the store
  // fails, RetryRefreshes tries again.
  void Refresh(const std::string& name);
  void RetryRefreshes();
  // Refreshes the instances among `notices` that have watchers.
  void OnNotices(const Notices& notices);
  void RetireWatchers(const absl::Status& cause);
  void set_listener(InstanceListener* listener) { listener_ = listener; }

  // Some instance of the role that has a run on this server.
  std::optional<std::string> FindRunning(const std::string& role) const;

  // Whether a commit has failed for good since the last call.
  bool TakeCommitFailure();

 private:
  friend class Mailbox;
  class Refreshing;

  GroupCommit& CommitsFor(const InstanceWrite& write);
  void CloseSoon(Mailbox& mailbox);
  void Close(Mailbox& mailbox);

  const ServerContext& context_;
  InstanceListener* listener_ = nullptr;
  InstanceLoader loader_;
  GroupCommit commits_;
  GroupCommit large_commits_;  // For a shared store, which can do both at once.
  absl::flat_hash_map<std::string, std::unique_ptr<Mailbox>> mailboxes_;
  std::vector<Mailbox*> due_to_close_;
  std::set<std::string> failed_refreshes_;
};

}  // namespace surefoot::server
