// An explanation speaks of calls that can never run, which grounding leaves out. Where there are
// too many to list them all, this finds the few that come nearest to serving a goal.

#pragma once

#include <span>
#include <vector>

#include "planner/base/budget.h"
#include "planner/compile/grounding/grounding.h"

namespace surefoot::search {

// Works back from the `conditions`, and then from the `reachable` calls: for each entry that stands
// in their way, the calls that would assign it and that lack the least, and so on for what those
// lack. It stops when the budget does. The calls are in no order, and may repeat.
std::vector<Call> FindNearCalls(const Grounding& grounding,
                                std::span<const Expression* const> conditions,
                                std::span<const Call> reachable, Budget& budget);

}  // namespace surefoot::search
