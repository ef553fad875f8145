#pragma once

#include <optional>

#include "planner/base/budget.h"
#include "planner/compile/flat/flat_task.h"

namespace surefoot::search {

// The task from `values`. The work is charged, since no other request shares it. Nothing if the
// budget ends first, if the goal plainly cannot hold, or if the task reads axioms.
std::optional<FlatTask> Flatten(const Task& task, const Valuation& values, Budget& budget);

}  // namespace surefoot::search
