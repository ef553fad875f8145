// Carries out as much of a relaxed plan as really works (Vidal, 2004). Where steps seldom get
// in each other's way, one evaluation of the heuristic so yields dozens of steps.

#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "planner/search/heuristics/relaxed_plan.h"

namespace surefoot::search {

class Lookahead {
 public:
  explicit Lookahead(const Task& task) : task_(task), state_(task.words), trial_(task.words) {}

  // Follows `plan` from `start`, until it is stuck or at the goal.
  void Follow(const Word* start, std::span<const RelaxedPlan::Step> plan);

  const std::vector<OperatorId>& steps() const { return steps_; }
  const Word* end() const { return state_.data(); }
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  int ChooseReady();
  int Repair();
  bool TakeUnlessItUndoes(const RelaxedPlan::Step& step);
  void Take(const RelaxedPlan::Step& step);

  const Task& task_;
  std::vector<RelaxedPlan::Step> pending_;
  std::vector<int> ready_;
  std::vector<Word> state_;
  std::vector<Word> trial_;
  std::vector<Word> saved_;
  std::vector<Fact> won_;  // Tests that steps have met, and no step has yet made use of.
  std::vector<OperatorId> steps_;
  int64_t work_ = 0;
};

}  // namespace surefoot::search
