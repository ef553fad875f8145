#pragma once

#include <cstddef>

#include "planner/semantics/state.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot {

// Room in a plan's message for one kind of detail. Details grow with the product of a plan's
// length and what a step touches, so a small request can ask for gigabytes of them. Once one
// does not fit, no later one does.
class DetailAllowance {
 public:
  static DetailAllowance ForPredictions() { return DetailAllowance(size_t{2} << 20); }
  static DetailAllowance ForReasons() { return DetailAllowance(size_t{1} << 20); }

  // Whether there was room for a field with this much content.
  bool Take(size_t bytes);
  bool spent() const { return spent_; }

  // Writes what the step assigns: all of it, or none.
  void WritePrediction(const Changes& changes, const World& world, v1::Step& step);

 private:
  explicit DetailAllowance(size_t bytes) : left_(bytes) {}

  size_t left_;
  bool spent_ = false;
};

}  // namespace surefoot
