// All that can happen to a run.

#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "planner/runs/itinerary.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot {

// Tells a run's timers apart.
enum class TimerId : uint32_t {};

struct Event {
  // The first event, and only that.
  struct Begin {};
  // Answers the run's order for a plan.
  struct Planned {
    std::shared_ptr<const Itinerary> itinerary;
  };
  // The agent has taken the messages of a transition that asked to proceed.
  struct Proceed {};
  // Someone else has changed the instance. It matters only if Run::HeedsChanges.
  struct Changed {};
  // One that is invalid, or was not asked for, interrupts the run and is not applied.
  struct AgentSent {
    std::shared_ptr<const v1::AgentMessage> message;
  };
  // The agent will send nothing more, which matters only if the run needs an answer.
  struct AgentDone {};
  struct TimedOut {
    TimerId timer;
  };
  struct Cancel {};
  // Ends the run now, and its stream with the error `cause`.
  struct Interrupt {
    absl::Status cause;
  };
  // Lets the bodies that are out finish, but interrupts the run rather than start another.
  struct WindDown {
    absl::Status cause;
  };

  using Kind = std::variant<Begin, Planned, Proceed, Changed, AgentSent, AgentDone, TimedOut,
                            Cancel, Interrupt, WindDown>;

  Kind kind;
  absl::Time time;
  // The agent's stream is known to be broken, so a dispatch would only end in doubt.
  bool agent_gone = false;
  // The run has been asked to cancel, which comes before the event itself.
  bool cancelled = false;
};

}  // namespace surefoot
