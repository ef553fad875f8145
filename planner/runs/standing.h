// An instance's status, and when a worker should next get it: pure functions of what happens.
//
//                 a change, a timer, a new version of the role, a retry
//         ┌────────────────────────────────────────────────────────┐
//         ▼                                                        │
//       READY ──▶ a run ends ──┬──▶ WAITING, STUCK or DONE ────────┘
//         ▲                    ├──▶ FINISHED
//         └───── resolved ─────┴──▶ IN_DOUBT
//
// Each function takes the present standing, as CurrentStanding gives it. If nothing changes it
// returns the same pointer, so that nothing need be stored.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "planner/runs/memory.h"
#include "planner/runs/records.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/status.pb.h"

namespace surefoot {

struct Run;
struct Ending;

// So many setbacks in a row leave an instance STUCK.
inline constexpr int kMaxSetbacks = 10;
// For so long, workers are kept from an instance that one of them may be acting on.
inline constexpr absl::Duration kHold = absl::Seconds(10);

inline constexpr char kTimerReason[] = "a wait has ended";
inline constexpr char kNewRoleReason[] = "its role has a new version";

// What an instance remembers of its status. Times are in whole milliseconds.
struct Standing {
  v1::StatusCode code = v1::STATUS_CODE_READY;  // Never RUNNING: a live run only hides it.
  absl::Time since;
  std::string reason;
  std::vector<v1::Wait> waits;
  absl::Time until = absl::InfiniteFuture();  // When WAITING turns READY.
  // From when a worker should get it: to run it, to measure, or to resolve its doubt.
  absl::Time due = absl::InfiniteFuture();

  int64_t role_version = 0;  // Under which it came to rest.
  int setbacks = 0;          // Workers' runs in a row that were cut short with no step confirmed.
  int pauses = 0;            // The same, whether or not a step was confirmed.
  int visits = 0;            // By workers, in a row, that found nothing new.
  bool cancelled = false;    // Only a retry or a caller's own run takes this back.
  // The id or attempt id of a run that its agent has given up on, and that may store nothing.
  std::string fenced;
};

using StandingPtr = std::shared_ptr<const Standing>;

// The present, as far as a status depends on it.
struct StatusClock {
  absl::Time now;
  int64_t role_version = 0;  // The current one,
  absl::Time role_time;      // and when that was stored.
};

// The instance as a run has left it, under the current version of its role.
struct InstanceAfterRun {
  const State& state;
  const std::vector<Goal>* goals = nullptr;  // Its own, or null for the role's.
  std::span<const KeptDoubt> doubts;
  Memory memory;
};

StandingPtr NewStanding(absl::Time now);

// Timers and new versions of the role need no write: this applies them to what is stored.
StandingPtr CurrentStanding(const StandingPtr& stored, const StatusClock& clock);

// Whether the run was a worker's is in its spec.
StandingPtr AfterRun(const StandingPtr& before, const Run& run, const Ending& ending,
                     const InstanceAfterRun& instance, const StatusClock& clock);
// Someone has changed objects, or a variable that matters.
StandingPtr AfterChange(const StandingPtr& before, absl::string_view reason, absl::Time now);
// A step is no longer in doubt. `doubts` are those that are left.
StandingPtr AfterResolution(const StandingPtr& before, bool executed,
                            std::span<const KeptDoubt> doubts, const StatusClock& clock);
// Requires that it is not FINISHED.
StandingPtr AfterRetry(const StandingPtr& before, absl::Time now);
// A worker got the instance, but began no run or left its doubt as it was.
StandingPtr AfterRefusal(const StandingPtr& before, absl::string_view cause,
                         const StatusClock& clock);
// Moves the time at which workers get the instance, if they are to get it at all.
StandingPtr WithDue(const StandingPtr& before, absl::Time due);

void WriteStatus(const Standing& standing, v1::InstanceStatus& out);

// By variable: whether planning, a guard, the instance's memory or `finish` can depend on it.
std::vector<bool> VariablesThatMatter(const Role& role);

// Gives a Start the options of a worker's run, where it has none of its own.
void SetWorkerDefaults(v1::Start& start);

}  // namespace surefoot
