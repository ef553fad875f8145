// Planning in this process, for `plan` and `graph`.

#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/invocation.h"
#include "planner/analysis/explained_plan.h"

namespace surefoot::cli {

struct Searched {
  State state;
  std::shared_ptr<const std::vector<Goal>> goals;
  v1::Plan plan;
  std::vector<Call> calls;  // The plan's steps again.
};

// Reads the invocation's files and plans, showing progress on a terminal. Ctrl-C ends the search
// as a limit would, and leaves Interrupted() true.
absl::StatusOr<Searched> SearchFiles(const Invocation& invocation);

}  // namespace surefoot::cli
