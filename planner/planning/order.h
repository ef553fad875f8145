// Puts a plan's steps in their final order: work for higher goals first, and otherwise as the
// actions were declared, so far as that keeps every tie. Two steps are tied, and keep their
// order, if one assigns what the other reads or assigns.

#pragma once

#include <span>

#include "planner/planning/plan.h"
#include "planner/planning/request.h"

namespace surefoot::search {

// `goals` are ranked, and say which are kPlanned.
void OrderSteps(const Model& model, std::span<const GoalVerdict> goals, std::span<CallId> calls,
                Budget& budget);

}  // namespace surefoot::search
