#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace surefoot::search {

struct Task;

// A task so small and plain that any set of its facts, or of its operators, is one word. Most
// roles in games are like this: no registers, disjunctions or conditional effects.
struct WordTask {
  using Set = uint64_t;
  static constexpr int kCapacity = 64;

  // Null unless the task is such a one.
  static std::unique_ptr<const WordTask> From(const Task& task);

  struct Operator {
    Set needs = 0;
    Set clears = 0;
    Set sets = 0;
    double cost = 0;
  };
  struct Uses {
    Set needed_by = 0;
    Set set_by = 0;
  };

  Set goal = 0;
  Set all_facts = 0;
  Set all_operators = 0;
  Set free_operators = 0;  // Those that cost nothing.
  std::array<Operator, kCapacity> operators;
  std::array<Uses, kCapacity> facts;
};

}  // namespace surefoot::search
