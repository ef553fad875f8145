#pragma once

#include <vector>

#include "absl/status/status.h"
#include "planner/compile/grounding/grounding.h"
#include "planner/compile/grounding/relation.h"
#include "planner/compile/grounding/rules.h"

namespace surefoot {

// Adds to `relations` every row that the rules derive from those already there. Each new row is
// joined once with the rows before it, so no combination is tried twice. Filters read `state`.
absl::Status DeriveAll(const std::vector<Rule>& rules, const State& state,
                       const GroundingLimits& limits, std::vector<Relation>& relations);

}  // namespace surefoot
