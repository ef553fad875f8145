// Keeps an instance's status in step with its edits, and writes an instance out as a message.

#pragma once

#include <span>
#include <string>

#include "planner/runs/run.h"
#include "planner/runs/standing.h"
#include "server/instances/edit.h"
#include "server/instances/instance.h"
#include "surefoot/v1/run_service.pb.h"

namespace surefoot::server {

StatusClock ClockOf(const InstanceHead& head, absl::Time now);
// Whether or not a live run hides it.
StandingPtr StandingOf(const InstanceHead& head, absl::Time now);

// Each of these is for once the edit has the change itself.
void NoteRunEnd(Edit& edit, const Run& run, const Ending& ending, absl::Time now);
void NoteOutsideValues(Edit& edit, const Changes& changes, absl::Time now);
void NoteOtherObjects(Edit& edit, const char* reason, absl::Time now);

// Applies ResolveStep to the step's stored `row`, and gives the row that results.
absl::StatusOr<Decision> DecideResolution(const Instance& instance,
                                          const v1::ResolveStepRequest& request,
                                          const v1::StepResult& row, absl::Time now,
                                          v1::StepResult& resolved_row);

// For a run that is not stored yet: its instance may have finished, or RecoverRun may have given
// up on it.
absl::Status CheckMayRun(const InstanceHead& head, const v1::Run& header);
absl::Status InstanceFinished(const std::string& name);

// Without its state, objects, goals and memory. `run_id` is the live run, which may not be stored.
void WriteSummary(const InstanceHead& head, std::span<const KeptDoubt> doubts,
                  const std::string& run_id, absl::Time now, v1::Instance& out);
void WriteInstance(const Instance& instance, const std::string& run_id, absl::Time now,
                   v1::Instance& out);

}  // namespace surefoot::server
