#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/runs/doubts.h"
#include "planner/runs/run.h"
#include "server/instances/instance.h"
#include "server/store/instance_writes.h"
#include "server/telemetry/observer.h"

namespace surefoot::server {

// What an operation has decided. The default is to change nothing.
struct Decision {
  std::unique_ptr<const InstanceWrite> write;
  InstancePtr next;  // The instance once that is stored; null if it is deleted.
  std::optional<EndedRun> ended;
};

// Builds an instance's next revision, and the write that stores it. For any thread.
class Edit {
 public:
  // `base` must outlive it.
  explicit Edit(const Instance& base, InstanceWrite::Kind kind = InstanceWrite::Kind::kUpdate);

  absl::Status Define(DefinitionPart part);
  // Those that it has already are left out.
  absl::Status AddObjects(const ObjectsMap& objects);
  // See planner/runs/removal.h. It may renumber the instance, so it comes last.
  absl::Status RemoveObjects(std::span<const std::string> names);
  // `changes` are numbered in `world`, which may be of another version of the role. The memory
  // loses what they settle.
  void SetValues(const Changes& changes, const World& world);
  void AddRecords(const std::string& run_id, RunRecords&& records);
  // Stores a transition of the run that `owner` drives, and takes its records and its state.
  // `world` is the one in which the transition was made.
  void AddTransition(Transition& transition, const World& world, const std::string& owner);
  // Stores the outcome of a step that was in doubt. Requires records, and takes them.
  void AddResolution(const std::string& run_id, Resolved& resolved);
  // Takes back give-ups, misses, pauses and suspensions.
  void Retry();
  // Asks the server that drives the live run to cancel it.
  void RequestCancellation();
  // Does nothing if it is the one that the head has. See status.h.
  void SetStanding(StandingPtr standing);
  // Lets the write go through even if the role has got a new version meanwhile.
  void AllowAnyRoleVersion() { write_->any_role_version = true; }

  const Instance& next() const { return *next_; }
  bool changes_state() const { return changes_state_; }
  bool changes_standing() const { return write_->standing_changed; }

  // Refuses a write that the store could not take, or that makes the state too large.
  absl::StatusOr<Decision> Finish() &&;

 private:
  void NoteStateChange();
  void NoteDefinitionChange();
  void CloseHolesIfMany();
  void NameValues(const Changes& changes, const World& world);

  std::shared_ptr<Instance> next_;
  std::unique_ptr<InstanceWrite> write_;
  std::vector<NamedValue> values_;
  std::vector<std::string> erased_;
  const Definition* definition_before_;  // The base's.
  Memory memory_before_;
  size_t bytes_before_;
  size_t name_bytes_before_;
  bool changes_state_ = false;
};

}  // namespace surefoot::server
