#pragma once

#include <memory>
#include <string>

#include "planner/compile/compiler.h"
#include "tests/search/example.h"

namespace surefoot::search {

// A role as the searches see it.
class CompiledExample {
 public:
  explicit CompiledExample(const std::string& yaml)
      : example_(yaml),
        compiled_(example_.planner()
                      .compiler()
                      .Compile(example_.state(), nullptr, Detail::kFolded, budget_, values_)
                      .value()) {}

  const State& state() const { return example_.state(); }
  const Valuation& values() const { return values_; }
  unsigned all_goals() const { return (1U << compiled_->goals().size()) - 1; }

  // `goals` has a bit for each.
  std::shared_ptr<const Task> TaskFor(unsigned goals) {
    GoalSet set;
    for (int goal = 0; goal < std::ssize(compiled_->goals()); ++goal) {
      if (goals >> goal & 1) set.push_back(goal);
    }
    return compiled_->TaskFor(set, {}, budget_);
  }

 private:
  const Example example_;
  const SearchLimits limits_;
  Budget budget_{limits_};
  Valuation values_;
  const std::shared_ptr<const CompiledRole> compiled_;
};

}  // namespace surefoot::search
