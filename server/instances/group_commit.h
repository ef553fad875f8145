#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/instances/context.h"
#include "server/store/instance_writes.h"

namespace surefoot::server {

// Commits the writes of all instances together. One commit is under way at a time, and the next
// takes what has gathered meanwhile: the busier the server is, the more each carries. A commit that
// fails is repeated for a moment, since most failures pass. For the loop's tasks.
class GroupCommit {
 public:
  // Gets whether the write was applied or had lost a race. After an error, either may be so.
  using Done = absl::AnyInvocable<void(const absl::StatusOr<bool>&)>;

  GroupCommit(const ServerContext& context, Lane lane) : context_(context), lane_(lane) {}

  // `write` must last until `done` is called, by a later task. An instance may have one at a time.
  void Add(const InstanceWrite& write, Done done);

  // Whether a commit has failed for good since the last call.
  bool TakeFailure() { return std::exchange(unreported_failure_, false); }

 private:
  struct Waiting {
    const InstanceWrite* write;
    Done done;
  };

  void Enqueue(const InstanceWrite& write, Done done);
  void ScheduleIfDue();
  void Begin();
  void Attempt();
  void OnAttempt(const absl::StatusOr<std::vector<WriteResult>>& results, absl::Duration time);
  void End(const absl::StatusOr<std::vector<WriteResult>>& results);

  const ServerContext& context_;
  const Lane lane_;
  std::vector<Waiting> small_;
  std::deque<Waiting> large_;
  bool busy_ = false;  // A commit is scheduled or under way.
  absl::Duration down_until_ = -absl::InfiniteDuration();
  bool unreported_failure_ = false;

  // The commit that is under way. The store's thread reads `writes_`.
  std::vector<Waiting> group_;
  std::vector<const InstanceWrite*> writes_;
  CommitId id_{};
  int failures_ = 0;
  absl::Duration first_failure_;
  absl::Status error_;
};

}  // namespace surefoot::server
