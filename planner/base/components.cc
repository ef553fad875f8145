#include "planner/base/components.h"

#include <algorithm>
#include <limits>

namespace surefoot {

std::vector<std::vector<int>> StrongComponents(const Lists<int>& successors) {
  constexpr int kAssigned = std::numeric_limits<int>::max();
  struct Visit {
    int node;
    int position;  // In `unassigned`.
    size_t next_edge = 0;
  };
  std::vector<std::vector<int>> components;
  std::vector<int> unassigned;
  // By node: the earliest position in `unassigned` that it is known to reach.
  std::vector<int> earliest(successors.size(), kNone);
  std::vector<Visit> path;
  const auto enter = [&](int node) {
    earliest[node] = static_cast<int>(unassigned.size());
    path.push_back({node, earliest[node]});
    unassigned.push_back(node);
  };
  for (int root = 0; root < successors.size(); ++root) {
    if (earliest[root] == kNone) enter(root);
    while (!path.empty()) {
      const auto [node, position, next_edge] = path.back();
      if (next_edge < successors[node].size()) {
        const int successor = successors[node][next_edge];
        if (earliest[successor] == kNone) {
          enter(successor);
        } else {
          earliest[node] = std::min(earliest[node], earliest[successor]);
          ++path.back().next_edge;
        }
        continue;
      }
      path.pop_back();
      if (earliest[node] < position) continue;
      auto& component = components.emplace_back(unassigned.begin() + position, unassigned.end());
      unassigned.resize(position);
      std::ranges::sort(component);
      for (const int member : component) earliest[member] = kAssigned;
    }
  }
  return components;
}

}  // namespace surefoot
