#pragma once

#include <memory>
#include <span>

#include "planner/base/budget.h"
#include "planner/compile/task/relevance.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

// The task of reaching all of `goals` with what is relevant to them. It refers to `model`.
// Null if the budget is interrupted.
std::unique_ptr<const Task> CompileTask(const Model& model, std::span<const int> goals,
                                        Relevance relevance, Budget& budget);

}  // namespace surefoot::search
