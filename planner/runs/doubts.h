// Steps whose bodies may or may not have run: how they arise, what they block, how they end.

#pragma once

#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "planner/runs/records.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/run_service.pb.h"

namespace surefoot {

// The result row for a dispatched step, with no outcome yet.
v1::StepResult DispatchedRow(const v1::Doubt& dispatch, int plan, v1::StepStatus status);

// STEP_IN_DOUBT, naming the step and the way out, if one of `doubts` blocks new runs.
absl::Status CheckNoBlockingDoubt(std::span<const KeptDoubt> doubts);

// The doubt, if any, whose idempotency key a dispatch of the same action and arguments takes over.
const v1::Doubt* FindPredecessor(const v1::Doubt& dispatch, std::span<const KeptDoubt> doubts);

struct Resolved {
  v1::StepResult row;
  Changes state;
  std::optional<RunRecords> records;  // Absent if the request repeats what is known.
};

// Applies ResolveStep to the step's stored result.
absl::StatusOr<Resolved> ResolveDoubt(const v1::ResolveStepRequest& request, v1::StepResult row,
                                      std::span<const KeptDoubt> doubts, const State& state);

}  // namespace surefoot
