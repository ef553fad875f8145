// How soon a rule would meet a comparison of numbers, where that depends on the state: with
// `gold += income`, say, if `income` changes too. It tries the rule's writes once, and supposes
// that each repetition would gain as much. That is a guess, and never part of a proof.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "planner/base/marks.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

class RepetitionEstimator {
 public:
  struct Guess {
    double steps;
    // Repeating the rule will not do: something else must change first. `steps` then follows the
    // gap that it would leave.
    bool stalled;
  };

  explicit RepetitionEstimator(const Task& task);

  // Whether the fact is such a comparison.
  bool Measures(Fact fact) const { return measured_[fact]; }

  // `state` must last until the next call.
  void StartAt(const Word* state);
  // Requires that `test` is measured, and fails in the state.
  Guess Toward(Fact test, RuleId rule);

  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  // How far the test is from holding: negative if it has passed its bound, NaN if unknown.
  template <typename Read>
  double Gap(Fact test, const Read& read);

  const Task& task_;
  const Model& model_;
  std::vector<uint8_t> measured_;  // By fact.
  const Word* state_ = nullptr;
  Marks gauged_;  // The facts whose gap in this state is known.
  std::vector<double> gaps_;
  int64_t work_ = 0;
};

}  // namespace surefoot::search
