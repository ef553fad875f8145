// The run machine: one pure function. A run, its instance and an event go in. Out come their next
// values, records to store, messages to send and timers to set. It has no clock, socket or thread,
// so any history can be played to it in a test.
//
//                 ┌────────────── replan (Think) ───────────────┐
//                 ▼                                             │
//   Begin ──▶ planning ──▶ measuring (Think) ──guard──▶ acting ─┴─▶ ended
//                              │  ▲  ▲                    │
//                              ▼  │  └───── next step ────┘
//                            waiting (Think)
//
// Think and ExecuteViaHandle are two policies of this one machine, with one guard check. The caller
// stores a transition's records before it does anything else with it. If another write to the
// instance gets there first, it drops the transition and calls again with the instance as it is.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "planner/runs/dispatch.h"
#include "planner/runs/event.h"
#include "planner/runs/history.h"
#include "planner/runs/memory.h"
#include "planner/runs/misses.h"
#include "planner/runs/records.h"
#include "planner/runs/start.h"
#include "planner/runs/suspensions.h"

namespace surefoot {

// A run between two events. It is cheap to copy, and decides nothing from a state of its own.
struct Run {
  enum class Phase : uint8_t { kPlanning, kBetweenSteps, kMeasuring, kActing, kWaiting, kEnded };
  // The most that any of the run's plans did about a goal. One is set aside when it was planned,
  // and a later plan defers it.
  enum class Pursuit : uint8_t { kNone, kSetAside, kUpkeep, kPlanned };

  // How far the run is with its latest plan.
  struct Progress {
    bool Took(size_t position) const { return position < next || taken_ahead.contains(position); }

    size_t next = 0;                          // The position of the first step that is left.
    absl::flat_hash_set<size_t> taken_ahead;  // Later ones, which have passed a step that waits.
    std::optional<size_t> last;               // The step that was dispatched last.
    // What is still to be found out by steps that have run, with the values that were assumed.
    std::vector<Change> awaited;
    std::vector<Call> cooling;  // Calls whose cooldown began after the plan was made.
    // The memory that the plan was made from, less the attempts that its steps have repeated.
    Memory unrepeated;
    bool waited = false;
    bool lost_objects = false;  // Some have been removed, which its steps may have.
    bool undid = false;         // One of its steps undoes a part of a goal.

    // Since the plan was ordered:
    Memory memory;            // as it was then,
    bool moved = false;       // whether the run has taken a step or changed the state,
    bool disturbed = false;   // whether anyone else has written to the instance,
    std::vector<int> opened;  // and the goals that have opened.
  };

  // All are null unless some goal has `each`.
  struct GroundGoals {
    std::shared_ptr<const World> world;
    std::shared_ptr<const std::vector<Goal>> current;  // For that world.
    std::shared_ptr<const std::vector<Goal>> ordered;  // As they were when a plan was last ordered.
    // The current ones, as the run and its plan number them. Those of newer objects come last, and
    // one whose object is gone keeps its place, and always holds.
    std::shared_ptr<const std::vector<Goal>> numbered;
  };

  // A broken invariant or an opened critical goal, which stops the plan.
  struct Alarm {
    v1::Failure failure = v1::FAILURE_UNSPECIFIED;
    std::string message;
  };

  // An invariant that the agent reported broken, or that a step is to blame for.
  struct OwnBreach {
    BrokenInvariant broken;
    std::shared_ptr<const Dispatch> step;  // The last before it.
  };

  explicit Run(RunSpec what);

  // As much of a run as the store holds, which is enough for Cancel or Interrupt to end it. For
  // when the server that drove it is gone. `dispatch` is the body that was out, or null.
  static Run Recover(v1::Run header, int plans, const v1::Doubt* dispatch);

  // Whether the timer still matters. If not, it may be cancelled.
  bool Awaits(TimerId id) const;
  // Whether it should hear of others' changes at once, and not only with its next event.
  bool HeedsChanges() const;

  std::shared_ptr<const RunSpec> spec;
  Phase phase = Phase::kPlanning;
  bool recorded = false;   // Some transition so far had records.
  absl::Status stop;       // If an error, the reason not to start another body.
  bool cancelled = false;  // It only waits for its interruptible bodies to stop.

  std::shared_ptr<const Itinerary> itinerary;
  Progress progress;
  int plans = 0;
  int replans = 0;       // Those that count against the limit.
  int onward_plans = 0;  // Those after the first that took on a goal which no earlier one had.
  GroundGoals ground;
  absl::InlinedVector<Pursuit, 16> pursuits;  // By goal.
  std::vector<int> opened_goals;              // Critical ones, which must hold for it to succeed.
  CopyOnWrite<absl::flat_hash_set<Slot>> observed;
  std::shared_ptr<const Alarm> alarm;  // Until a new plan is ordered.
  std::vector<OwnBreach> own_breaches;
  std::vector<Change> last_known;  // Of the slots that reports have made unknown.
  // The last few steps that assigned what an invariant reads, oldest first.
  CopyOnWrite<std::vector<std::shared_ptr<const Dispatch>>> recent_steps;

  int steps_taken = 0;                                       // Dispatched or refused.
  std::map<int, std::shared_ptr<const Dispatch>> steps_out;  // By step number.
  std::shared_ptr<const Dispatch> last_step;                 // The latest to have ended.
  bool unmeasured = false;                                   // Since that one ended.
  // Steps that are misses unless the next measurement confirms them.
  std::vector<std::shared_ptr<const Dispatch>> suspects;
  bool confirmed_step = false;
  bool replanned_to_restore = false;
  ResultRows rows;
  ResultRows unrecorded_rows{v1::RUN_MODE_HANDLE};  // Refusals, while the run is not stored.
  OwnMisses misses;
  v1::Failure failure = v1::FAILURE_UNSPECIFIED;  // The latest.
  std::string failure_message;

  uint32_t timers_set = 0;
  TimerId agent_timer{};  // While it waits: for the agent to measure, read or stop; or for time.
  std::optional<absl::Time> waiting_since;
  absl::flat_hash_set<Slot> unsent;           // Values that the agent has yet to hear of.
  std::shared_ptr<const World> agents_world;  // As it last heard of it, if that is no longer so.
};

// The run's instance, as stored.
struct InstanceFacts {
  const State& state;  // Under the version of the role that the run started with.
  std::span<const KeptDoubt> doubts;
  std::span<const Slot> changed;  // By others, since the run's last transition.
  Memory memory;
  const State* previous = nullptr;  // As that transition left it. Needed if it has changed.
  bool disturbed = false;           // Others have written anything at all since then.
};

struct Timer {
  TimerId id;
  absl::Duration delay;  // After which, Event::TimedOut.
};

struct Ending {
  absl::Status status;  // For the stream. If it is OK, the last message has the result.
  v1::Failure failure = v1::FAILURE_UNSPECIFIED;
  std::string message;
  int steps = 0;
  int replans = 0;
  bool idle = false;  // It dispatched nothing and changed nothing, and left no record.

  // The rest says where it leaves the instance. A run that brought its own goals says nothing.
  bool all_goals_hold = false;
  bool confirmed_step = false;  // The effects of some step, of any run, were confirmed in it.
  // Its last plan was made from the instance as it is, and has no step that could start now.
  bool nothing_to_do = false;
  // What may help a goal that is open. An external variable does not count for a goal that depends
  // on a call that was given up or is suspended.
  std::vector<v1::Wait> waits;
};

struct Transition {
  Run run;

  // To store together with `run.steps_out`, or not at all. There are records whenever the state,
  // the memory or the steps that are out have changed.
  std::optional<State> state;    // The next one, if it differs,
  Changes changes;               // and how.
  std::optional<Memory> memory;  // The next one, if it differs.
  std::optional<RunRecords> records;

  std::vector<v1::ServiceMessage> messages;
  absl::InlinedVector<Timer, 1> timers;
  std::optional<PlanOrder> plan;  // Answer with Event::Planned.
  // Send Event::Proceed once the agent has taken the messages. An event checks one guard at most,
  // so that no run holds up the others.
  bool proceed = false;
  std::optional<Ending> ending;
};

// Once a run has ended, no event changes it.
Transition Advance(const Run& run, const InstanceFacts& instance, const Event& event);

}  // namespace surefoot
