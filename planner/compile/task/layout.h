#pragma once

#include <vector>

#include "planner/compile/task/relevance.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

// Numbers the task's facts and places its registers. Returns the fact of each formula, or kNone.
std::vector<Fact> LayOutTask(const Model& model, const Relevance& relevance, Task& task);

}  // namespace surefoot::search
