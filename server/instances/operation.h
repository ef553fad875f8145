#pragma once

#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/base/offload.h"
#include "server/instances/edit.h"
#include "server/instances/instance.h"

namespace surefoot::server {

class Mailbox;

// An instance's name, and what this server knows under it.
struct InstanceView {
  // The id of the live run, on this server or another; or empty.
  const std::string& run_id() const {
    return local_run.empty() && instance ? instance->head.run_id : local_run;
  }

  std::string name;
  InstancePtr instance;   // Null if there is none by that name.
  std::string local_run;  // The live run, if it is on this server. It may not be stored yet.
};

// One piece of work on an instance. It has the instance to itself from Prepare to Finish:
//
//   read the instance ─▶ Prepare ─▶ Decide ─▶ commit ─▶ Answer ─▶ Finish
//           ▲                                   │
//           └─────── lost a race ───────────────┘
//
// An error at any stage goes straight to Finish.
class Operation {
 public:
  using Done = absl::AnyInvocable<void(const absl::Status&)>;

  virtual ~Operation() = default;

  // On the loop. Gets whatever else Decide needs, and calls `done` on the loop, now or later.
  virtual void Prepare(const InstanceView& /*view*/, Done done) { done(absl::OkStatus()); }
  // On the loop or a worker, by its weight. It must change nothing outside the operation, because
  // a decision that loses a race is dropped.
  virtual absl::StatusOr<Decision> Decide(const InstanceView& view) = 0;
  // On the loop or a worker. The decision is stored: send what follows from it.
  virtual void Answer(const InstanceView& /*view*/) {}
  // On the loop, once.
  virtual void Finish(Mailbox& mailbox, const absl::Status& status) = 0;

  virtual Weight decision_weight(const InstanceView& /*view*/) const { return Weight::kLight; }
  virtual Weight answer_weight() const { return Weight::kLight; }

  // True if nobody waits for it any more, so that it may be dropped before it decides.
  virtual bool unwanted() const { return false; }
  // True if Decide may see an instance that other servers have changed since, because every
  // decision that matters is a write, which would lose the race.
  virtual bool tolerates_lag() const { return false; }
  // If not, the operation fails with the defect of an instance that cannot be read.
  virtual bool tolerates_defect() const { return false; }
};

// For the loop. Hears of all instances.
class InstanceListener {
 public:
  virtual ~InstanceListener() = default;
  // This server has written the instance or ended a run of it, and it has no live run now.
  virtual void OnRest(const InstanceHead& head) = 0;
  virtual void OnNotices(const Notices& notices) = 0;
};

// For the loop. Mailbox::AddWatcher says how long it hears.
class InstanceWatcher {
 public:
  virtual ~InstanceWatcher() = default;
  // The instance was written or read again. `now` is null if it is gone.
  virtual void OnChange(const InstancePtr& now) = 0;
  // No more changes may be heard of here: the server is stopping, or has lost the store.
  virtual void OnRetired(const absl::Status& /*cause*/) {}
};

}  // namespace surefoot::server
