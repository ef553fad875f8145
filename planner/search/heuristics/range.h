// Interval arithmetic: the values that a formula may take, given those of its variables.

#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "planner/compile/model/formula.h"

namespace surefoot::search {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Holds every value that is possible, and perhaps more. A bool lies within [0, 1].
struct Range {
  static Range Of(Scalar value);

  // Whether the value can only be unknown.
  bool empty() const { return !(low <= high); }
  bool Contains(double value) const { return low <= value && value <= high; }
  Range Join(const Range& other) const {
    return {std::min(low, other.low), std::max(high, other.high), unknown || other.unknown};
  }
  bool operator==(const Range&) const = default;

  double low = kInfinity;
  double high = -kInfinity;
  bool unknown = false;  // It may be unknown.
};

using Ranges = std::vector<Range>;  // By variable.

Range RangeOf(const Formulas& formulas, FormulaId formula, const Ranges& ranges);

// Shrinks the ranges of the test's variables to what they can be where it holds.
void AssumeTrue(const Formulas& formulas, FormulaId test, Ranges& ranges);

}  // namespace surefoot::search
