#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/base/budget.h"
#include "planner/compile/model/model.h"
#include "planner/compile/model/role_index.h"

namespace surefoot::search {

struct ModelOptions {
  const RoleIndex* statics = nullptr;  // Says what may be taken as static. If null, nothing is.
  bool invariants = true;
};

// The model of `calls` and `goals`, under the assumptions that `state` meets. It refers to the
// state's role.
//
// The error is RESOURCE_EXHAUSTED if it would be too large, or CANCELLED if interrupted.
absl::StatusOr<Model> BuildModel(const State& state, std::span<const Goal> goals,
                                 std::vector<Call> calls, const ModelOptions& options,
                                 Budget& budget);

}  // namespace surefoot::search
