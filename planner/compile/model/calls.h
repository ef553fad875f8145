#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/base/budget.h"
#include "planner/compile/grounding/grounding.h"

namespace surefoot::search {

// Both list calls of the given actions, which are in ascending order, by action and arguments.

// With every tuple of objects. The error is RESOURCE_EXHAUSTED if that makes very many.
absl::StatusOr<std::vector<Call>> EveryCall(const World& world, std::span<const ActionId> actions);

// Only those that may ever apply from `state`. `grounding` is null, or that of the state; if it
// is null and one is needed, it is made. The error is that of Grounding::Create.
absl::StatusOr<std::vector<Call>> ReachableCalls(const State& state,
                                                 std::span<const ActionId> actions,
                                                 std::shared_ptr<const Grounding>& grounding,
                                                 Budget& budget);

}  // namespace surefoot::search
