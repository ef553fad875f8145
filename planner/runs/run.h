// The run machine: one pure function. A run, its instance and an event go in. Out come their next
// values, records to store, messages to send and timers to set. It has no clock, socket or thread,
// so any history can be played to it in a test.
//
//                 ┌────────────── replan (Think) ───────────────┐
//                 ▼                                             │
//   Begin ──▶ planning ──▶ measuring (Think) ──guard──▶ acting ─┴─▶ ended
//                                 ▲                       │
//                                 └────── next step ──────┘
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
#include "planner/runs/event.h"
#include "planner/runs/history.h"
#include "planner/runs/misses.h"
#include "planner/runs/records.h"
#include "planner/runs/start.h"

namespace surefoot {

// A step whose body is out.
struct Dispatch {
  v1::Doubt record;  // As stored: the doubt that a crash would leave.
  Call call;
  Changes predicted;
  Changes before;  // The old values of the slots that it should change.
  TimerId timer{};
};

// A run between two events. It is cheap to copy, and holds none of the instance's state.
struct Run {
  enum class Phase : uint8_t { kPlanning, kBetweenSteps, kMeasuring, kActing, kEnded };
  // The most that any of the run's plans did about a goal.
  enum class Pursuit : uint8_t { kNone, kUpkeep, kPlanned };

  explicit Run(RunSpec what);

  // As much of a run as the store holds, which is enough for Cancel or Interrupt to end it. For
  // when the server that drove it is gone. `dispatch` is the body that was out, or null.
  static Run Recover(v1::Run header, int plans, const v1::Doubt* dispatch);

  // Whether the timer still matters. If not, it may be cancelled.
  bool Awaits(TimerId id) const;

  std::shared_ptr<const RunSpec> spec;
  Phase phase = Phase::kPlanning;
  bool recorded = false;  // Some transition so far had records.
  absl::Status stop;      // If an error, the reason not to start another body.

  std::shared_ptr<const Itinerary> itinerary;
  int plans = 0;
  size_t next = 0;  // The position in the itinerary of the next step to take.
  absl::InlinedVector<Pursuit, 16> pursuits;  // By goal.

  int steps_taken = 0;                                       // Dispatched or refused.
  std::map<int, std::shared_ptr<const Dispatch>> steps_out;  // By step number.
  ResultRows rows;
  Misses misses;
  v1::Failure failure = v1::FAILURE_UNSPECIFIED;  // The latest.
  std::string failure_message;

  uint32_t timers_set = 0;
  TimerId agent_timer{};             // While it waits for the agent to measure or to read.
  absl::flat_hash_set<Slot> unsent;  // Values that the agent has yet to hear of.
};

// The run's instance, as stored.
struct InstanceFacts {
  const State& state;  // Under the version of the role that the run started with.
  std::span<const KeptDoubt> doubts;
  std::span<const Slot> changed;  // By others, since the run's last transition.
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
  bool all_goals_hold = false;
  bool confirmed_step = false;
  bool nothing_to_do = false;  // The last plan was made from the state as it is, and has no step.
  bool idle = false;           // It dispatched nothing and changed nothing.
  std::vector<v1::Wait> waits;
};

struct Transition {
  Run run;

  // To store together with `run.steps_out`, or not at all. There are records whenever the state or
  // the steps that are out have changed.
  std::optional<State> state;  // The next one, if it differs,
  Changes changes;             // and how.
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
