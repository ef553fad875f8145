// What comes out of the run machine. Store the records first; do the rest second.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "planner/runs/itinerary.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot {

// A doubt that an instance still has to remember.
struct KeptDoubt {
  v1::Doubt doubt;
  // Resolved as failed or not run. It blocks nothing, and is kept for its idempotency key.
  bool settled = false;
};

// Changes to the history of one run and to its instance's doubts.
struct RunRecords {
  // The run's header, without plans and steps: when the run is first recorded, and when it ends.
  std::optional<v1::Run> header;
  // Of a run that has ended and can be replayed. Only its `state` is set.
  std::optional<v1::RunResult> final_state;
  // The run's plan number `plan_index`.
  std::shared_ptr<const v1::Plan> plan;
  int plan_index = 0;
  // Each is new, or replaces the result with its number.
  std::vector<v1::StepResult> steps;
  // The body that is out once this is stored: the doubt that a crash would leave.
  std::shared_ptr<const v1::Doubt> dispatch;
  // New, or replacing the doubt for the same step.
  std::optional<KeptDoubt> keep_doubt;
  std::optional<v1::Doubt> forget_doubt;
};

// How a run ended.
struct Ending {
  absl::Status status;  // For the stream. If it is OK, the last message has the result.
  v1::Failure failure = v1::FAILURE_UNSPECIFIED;
  std::string message;
  int steps = 0;
  int replans = 0;
};

struct Effects {
  // To store together, or not at all. There are records whenever the state changed.
  Changes state;
  std::optional<RunRecords> records;

  std::vector<v1::ServiceMessage> messages;
  // At most one of the next three is set. With none, whatever was awaited still is.
  std::optional<PlanOrder> plan;                // Answer with Run::OnItinerary.
  std::optional<absl::Duration> answer_within;  // After which, Run::OnTimeout.
  std::optional<Ending> close;
  // Call Run::Proceed once the agent has taken the messages. An event checks one guard at most, so
  // that no run holds up the others.
  bool proceed = false;
};

}  // namespace surefoot
