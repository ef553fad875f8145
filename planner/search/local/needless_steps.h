#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/search/local/draft.h"

namespace surefoot::search {

// Finds the steps of a draft that seem to serve nothing, in one pass from the goal backward. It
// keeps each variable's *slack*: how far the variable could be lower or higher from there on, with
// every later condition still holding. That is a guess, so the rest must be taken again.
class NeedlessSteps {
 public:
  // The arguments must outlive this.
  NeedlessSteps(const FlatTask& task, Routes& routes);

  // Replaces `kept` with the other steps of a concluded draft.
  void LeaveOut(const Draft& draft, FlatSteps& kept);
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  struct Slack {
    double down = HUGE_VAL;
    double up = HUGE_VAL;
  };

  bool IsNeedless(const FlatOperator& op, const double* before, const double* after);
  bool IsOnTheUsualRoute(FlatOperatorId id);
  void Keep(const FlatOperator& op, const double* before);
  void Require(std::span<const Condition> conditions, const double* state);
  void Confine(Quantity quantity, Slack slack);

  const FlatTask& task_;
  Routes& routes_;
  std::vector<std::vector<Quantity>> read_by_moves_;  // By mover.
  std::vector<Slack> slacks_;                         // By variable.
  std::vector<double> next_places_;                   // By mover. NaN if it is not wanted again.
  int64_t work_ = 0;
};

}  // namespace surefoot::search
