#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

// The facts of a variable with many values, such as a place. Setting it to a constant fails all
// but one of the tests like `at == hall`. Saying so for each constant would take quadratic time
// and memory, so it is said once.
class ValueIndex {
 public:
  static bool IsWorthwhile(const Task& task, Var variable) {
    return task.facts_of[variable].size() > kFewFacts;
  }

  ValueIndex(const Task& task, Var variable);

  // Makes every such test false, where it is stored.
  std::span<const Update> clearing() const { return clearing_; }
  // The variable's facts in order, less those tests for other values. Valid until the next call.
  std::span<const Fact> FactsFor(FormulaId constant);

 private:
  static constexpr size_t kFewFacts = 256;

  absl::flat_hash_map<FormulaId, Fact> by_value_;
  std::vector<Fact> others_;
  std::vector<Update> clearing_;
  std::vector<Fact> found_;
};

}  // namespace surefoot::search
