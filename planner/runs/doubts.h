// Steps whose bodies may or may not have run: how they arise, what they block, how they end.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/runs/dispatch.h"
#include "planner/runs/memory.h"
#include "planner/runs/records.h"
#include "planner/semantics/state.h"
#include "surefoot/v1/run_service.pb.h"

namespace surefoot {

// The result row for a dispatched step, with no outcome yet.
v1::StepResult DispatchedRow(const v1::Doubt& dispatch, int plan, v1::StepStatus status);

// STEP_IN_DOUBT, naming the step and the way out, if one of `doubts` blocks new runs.
absl::Status CheckNoBlockingDoubt(std::span<const KeptDoubt> doubts);

// The doubt, if any, that a dispatch supersedes: the one with its key or, if it has none yet, one
// about the same action and arguments.
const v1::Doubt* FindPredecessor(const v1::Doubt& dispatch, std::span<const KeptDoubt> doubts);

// A doubted step, as far as its record says what was expected of it. The rest is worked out from
// the present state. If today's version of the role has no such call, nothing is.
Dispatch RebuildDispatch(const v1::Doubt& doubt, int plan, const State& state);

struct Resolved {
  v1::StepResult row;
  Changes state;
  Memory memory;                      // The instance's next.
  std::optional<RunRecords> records;  // Absent if the request repeats what is known.
};

// The instance of a step in doubt, as it is now.
struct DoubtFacts {
  const State& state;
  std::span<const KeptDoubt> doubts;
  const Memory& memory;
  const std::vector<Goal>* goals = nullptr;  // Null for the role's.
  absl::Time now;
};

// Applies ResolveStep to the step's stored result.
absl::StatusOr<Resolved> ResolveDoubt(const v1::ResolveStepRequest& request, v1::StepResult row,
                                      const DoubtFacts& instance);

}  // namespace surefoot
