// The run machine. An event goes in; records to store, messages to send and requests for a plan
// come out. It has no clock, socket or thread, so any history can be played to it in a test.
//
//                 ┌────────────── replan (Think) ───────────────┐
//                 ▼                                             │
//   Begin ──▶ planning ──▶ measuring (Think) ──guard──▶ acting ─┴─▶ ended
//                                 ▲                       │
//                                 └────── next step ──────┘
//
// Think and ExecuteViaHandle are two policies of this one machine, and TakeStep holds the one
// guard check. The caller must store an event's records before it sends that event's messages.
// If an outside change gets stored first, it must Undo the event, pass on the change, and repeat.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "planner/runs/effects.h"
#include "planner/runs/history.h"
#include "planner/runs/misses.h"
#include "planner/runs/start.h"

namespace surefoot {

// What the machine may need to know of the world around it, as of one event.
struct Moment {
  absl::Time now;
  std::span<const KeptDoubt> doubts;  // The instance's.
  bool agent_gone =
      false;  // Its stream is known to be broken, so a dispatch would only be doubted.
};

class Run {
 public:
  // `state` is the instance's stored state.
  Run(RunSpec spec, State state);

  // The first event. Every later one is ignored once the run has ended.
  Effects Begin(const Moment& moment);
  Effects OnItinerary(std::shared_ptr<const Itinerary> itinerary, const Moment& moment);
  Effects Proceed(const Moment& moment);
  // A message that is invalid, or was not asked for, interrupts the run and is not applied.
  Effects OnAgentMessage(const v1::AgentMessage& message, const Moment& moment);
  // The agent will send nothing more, which matters only if the run needs an answer.
  Effects OnAgentDone(const Moment& moment);
  Effects OnTimeout(const Moment& moment);
  Effects Cancel(const Moment& moment);
  // Ends the run now, and its stream with the error `cause`.
  Effects Interrupt(const absl::Status& cause, const Moment& moment);
  // Lets a body that is out finish, but interrupts the run rather than start another.
  Effects WindDown(const absl::Status& cause, const Moment& moment);

  // Someone else changed the stored state. Guards see it, and the agent is told.
  void OnOutsideChange(Change change);
  // Someone added objects. `world` is that of the run's own version of the role, with them.
  void OnMoreObjects(std::shared_ptr<const World> world);

  // Takes back the last event, whose records lost a race to be stored.
  void Undo();

  const v1::Run& header() const { return spec_.header; }
  const State& state() const { return state_; }
  // Whether any event so far had records.
  bool recorded() const { return progress_.recorded; }

 private:
  enum class Phase : uint8_t { kPlanning, kBetweenSteps, kMeasuring, kActing, kEnded };
  enum class Pursuit : uint8_t { kNone, kUpkeep, kPlanned };

  // The step whose body is out.
  struct Dispatch {
    v1::Doubt record;
    Changes predicted;
    Changes before;  // The old values of the slots that it should change.
  };

  // Everything that an event may change, apart from the state and the rows. Cheap to copy.
  struct Progress {
    Phase phase = Phase::kPlanning;
    bool recorded = false;
    absl::Status stop;  // If an error, the reason not to start another body.
    std::shared_ptr<const Itinerary> itinerary;
    int plans = 0;
    size_t next = 0;  // The position in the itinerary of the step at hand.
    int finished_steps = 0;
    std::shared_ptr<const Dispatch> dispatch;
    std::vector<Pursuit> pursuits;  // For each goal, the most that any plan did about it.
    v1::Failure failure = v1::FAILURE_UNSPECIFIED;  // The latest.
    std::string failure_message;
    Misses misses;
    absl::flat_hash_set<Slot> unsent;  // Outside changes that the agent has yet to hear of.
  };

  template <typename Handler>
  Effects Handle(const Moment& moment, Handler handler);

  // Taking in events, and making effects (run.cc).
  void Follow(std::shared_ptr<const Itinerary> itinerary);
  absl::Status Accept(const v1::AgentMessage& message);
  void ApplyReport(const Changes& report);
  v1::ServiceMessage& Send();
  RunRecords& Record();
  void RecordPlan();

  // Taking steps (run_steps.cc).
  void Advance();
  void AskToMeasure();
  void Measured();
  void TakeStep();
  void DispatchBody(const Call& call, Changes predicted);
  void BodyEnded(const v1::ActionResult& result, const Changes& report);
  void Publish(v1::StepResult row);
  void DoubtBody(v1::StepResult row);

  // Judging and ending (run_ending.cc).
  void JudgeEmptyPlan();
  void JudgeGoals();
  void NoteFailure(v1::Failure failure, std::string message);
  void ReplanOrEnd();
  void Abandon(v1::Failure failure, const std::string& message, absl::Status close = {});
  void Abort(const absl::Status& cause);
  void Succeed();
  void End(absl::Status close = {});
  void RecordEnd(const v1::RunResult& result, const absl::Status& close);
  void WriteThinkResult(v1::RunResult& result) const;
  std::vector<std::string> OpenPursuits() const;
  bool AllGoalsHold() const;

  bool awaits_answer() const {
    return progress_.phase == Phase::kMeasuring || progress_.phase == Phase::kActing;
  }
  bool thinks() const { return spec_.header.mode() == v1::RUN_MODE_THINK; }
  const World& world() const { return state_.world(); }
  const std::vector<Goal>& goals() const { return GoalsOf(spec_.order.query, world()); }
  const Call& step_at_hand() const { return progress_.itinerary->steps[progress_.next]; }
  bool steps_remain() const { return progress_.next < progress_.itinerary->steps.size(); }

  RunSpec spec_;
  State state_;
  Progress progress_;
  ResultRows rows_;

  // For Undo.
  Progress previous_;
  int previous_rows_ = 0;
  Changes overwritten_;

  // Only during an event.
  Moment moment_;
  Effects effects_;
};

}  // namespace surefoot
