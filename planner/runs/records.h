// What a run leaves in the store.

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "surefoot/v1/stream.pb.h"

namespace surefoot {

// A doubt that an instance still has to remember.
struct KeptDoubt {
  v1::Doubt doubt;
  // Only in data of the first schema, which had no memory: it was resolved as failed or not run,
  // blocks nothing, and is kept for its idempotency key.
  bool resolved = false;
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
  // Each is new, or replaces the doubt about the same step.
  std::vector<KeptDoubt> keep_doubts;
  std::vector<v1::Doubt> forget_doubts;
};

}  // namespace surefoot
