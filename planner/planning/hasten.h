// Brings forward the steps that should not wait: one that restores a part of a goal, once that part
// has been undone, and one that observes. Each takes along the earlier steps to which it is tied.

#pragma once

#include <span>
#include <vector>

#include "planner/planning/plan.h"
#include "planner/planning/request.h"

namespace surefoot::search {

struct Haste {
  int step;
  int after;  // The step that undoes what it restores. kNone if it is due from the start.
};

// Those of `calls` that should not wait, the most pressing first.
std::vector<Haste> FindHaste(const Request& request, std::span<const GoalVerdict> goals,
                             const CallSequence& calls);

enum class Ties : uint8_t {
  kAll,
  kWithoutInvariants,  // Fewer, so the result may break an invariant.
};

// The first `fixed` calls stay ahead of the others.
CallSequence Hasten(const Model& model, const CallSequence& calls, size_t fixed,
                    std::span<const Haste> haste, Ties ties, Budget& budget);

}  // namespace surefoot::search
