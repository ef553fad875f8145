#pragma once

#include <algorithm>
#include <cstdint>

#include "planner/compile/task/task.h"

namespace surefoot::search {

enum class Outcome : uint8_t {
  kSolved,
  kImpossible,  // Proven.
  kStopped,     // The budget says why.
};

struct Result {
  bool solved() const { return outcome == Outcome::kSolved; }
  bool decided() const { return outcome != Outcome::kStopped; }

  Outcome outcome = Outcome::kStopped;
  bool optimal = false;
  double cost = 0;
  Steps steps;
};

// Puts in `steps` the way to node `id`, where each node has a `parent` and the `op` from it.
template <typename Nodes>
void TraceBack(const Nodes& nodes, int id, Steps& steps) {
  for (; nodes[id].parent != kNone; id = nodes[id].parent) {
    if (nodes[id].op != kNone) steps.emplace_back(nodes[id].op);
  }
  std::reverse(steps.begin(), steps.end());
}

}  // namespace surefoot::search
