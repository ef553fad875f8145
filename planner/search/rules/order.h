// Puts a plan's steps in their final order: work for higher goals first, and otherwise as the
// actions were declared, so far as that keeps every tie.

#pragma once

#include <span>

#include "planner/search/plan.h"
#include "planner/search/rules/request.h"

namespace surefoot::search {

// Two steps are tied, and keep their order, if one assigns what the other reads or assigns.
// Ties that follow from others are left out.
class Ties {
 public:
  struct Tie {
    int later = 0;
    bool feeds = false;  // The later step reads what this one assigns.
  };

  Ties(const Model& model, std::span<const CallId> calls);

  // A later step may appear more than once.
  std::span<const Tie> From(int step) const {
    return {ties_.data() + starts_[step + 1], ties_.data() + starts_[step]};
  }

 private:
  absl::InlinedVector<Tie, 48> ties_;  // Those of the last step first.
  absl::InlinedVector<int, 17> starts_;
};

// `goals` are ranked, and say which are kPlanned.
void OrderSteps(const Model& model, std::span<const GoalVerdict> goals, CallSequence& calls);

}  // namespace surefoot::search
