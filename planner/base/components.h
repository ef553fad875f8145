#pragma once

#include <vector>

#include "planner/base/lists.h"

namespace surefoot {

// The strongly connected components of a graph (Tarjan, 1972), each in ascending order. A component
// comes after all those that it has an edge to.
std::vector<std::vector<int>> StrongComponents(const Lists<int>& successors);

}  // namespace surefoot
