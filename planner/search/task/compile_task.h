#pragma once

#include <memory>
#include <span>

#include "planner/search/budget.h"
#include "planner/search/task/relevance.h"
#include "planner/search/task/task.h"

namespace surefoot::search {

// The task of reaching all of `goals` with what is relevant to them. It refers to `model`.
// Null if the budget is interrupted.
std::unique_ptr<const Task> CompileTask(const Model& model, std::span<const int> goals,
                                        Relevance relevance, Budget& budget);

}  // namespace surefoot::search
