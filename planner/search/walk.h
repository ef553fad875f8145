#pragma once

#include <vector>

#include "planner/compile/task/task.h"

namespace surefoot::search {

// A state on the way through a plan, and the cost so far.
class Walk {
 public:
  Walk(const Task& task, const Word* start)
      : task_(&task), words_(start, start + task.words), spare_(task.words) {}

  const Word* state() const { return words_.data(); }
  double cost() const { return cost_; }
  bool Meets(const Walk& other) const { return words_ == other.words_; }

  // False if the step does not apply.
  bool Take(OperatorId op) {
    if (!task_->Applies(op, state())) return false;
    cost_ += task_->Cost(op, state());
    task_->Apply(op, state(), spare_.data());
    words_.swap(spare_);
    return true;
  }

 private:
  const Task* task_;
  std::vector<Word> words_;
  std::vector<Word> spare_;
  double cost_ = 0;
};

}  // namespace surefoot::search
