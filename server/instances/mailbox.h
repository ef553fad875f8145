#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "server/instances/operation.h"

namespace surefoot::server {

class Instances;

// Takes the operations on one instance through their stages, one at a time and in order. It exists
// while it has operations or watchers, and until the next round of the loop. For the loop's tasks.
class Mailbox {
 public:
  // `cached` may be null. It was read when the server had changed roles `role_changes` times.
  Mailbox(Instances& owner, std::string name, InstancePtr cached, uint64_t role_changes);

  const InstanceView& view() const { return view_; }

  // These two are for an operation's Finish. The watcher hears until Instances::RemoveWatcher.
  void AddWatcher(InstanceWatcher& watcher) { watchers_.push_back(&watcher); }
  void set_local_run(std::string id) { view_.local_run = std::move(id); }

 private:
  friend class Instances;

  // What the first operation does next.
  enum class Stage : uint8_t { kRead, kPrepare, kDecide, kCommit, kApply, kFinish };

  struct Queued {
    std::unique_ptr<Operation> operation;
    uint64_t arrival = 0;  // How many rounds the loader had begun by then.
  };

  Operation& first() const { return *queue_.front().operation; }
  bool idle() const { return queue_.empty() && watchers_.empty(); }

  void Process();
  void Resume(Stage stage, const absl::Status& status = absl::OkStatus());

  void Read();
  bool MustRead() const;
  void TakeRead(InstancePtr instance);
  void Prepare();
  void Decide();
  void Commit();
  void OnCommitted(const absl::StatusOr<bool>& applied);
  void Apply();
  void Finish();
  void Notify();

  Instances& owner_;
  InstanceView view_;
  std::vector<InstanceWatcher*> watchers_;
  bool stale_;               // The store may hold something else.
  uint64_t role_changes_;    // RoleLoader::changes when it was last read.
  uint64_t read_round_ = 0;  // The loader's round in which it was last read.

  std::list<Queued> queue_;
  bool due_to_close_ = false;
  bool processing_ = false;  // Process is on the stack.

  // Of the first operation.
  Stage stage_ = Stage::kRead;
  bool waiting_ = false;     // For a call of Resume.
  bool recovering_ = false;  // It ends an abandoned run, on behalf of the one behind it.
  int lost_races_ = 0;
  Weight weight_ = Weight::kLight;
  Decision decision_;
  absl::Status status_;
};

}  // namespace surefoot::server
