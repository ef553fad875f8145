// Linear arithmetic, which lets a heuristic count how often a step must be repeated.

#pragma once

#include <cmath>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "planner/compile/model/formula.h"

namespace surefoot::search {

// Small enough that no plan of a practical length can add it up to an overflow.
inline bool IsModerate(double number) { return std::abs(number) <= 1e12; }

struct Term {
  Var variable = kNone;
  double weight = 0;
};

// The constant plus the terms, which name each variable once.
struct Sum {
  double WeightOf(Var variable) const;

  absl::InlinedVector<Term, 2> terms;
  double constant = 0;
  bool cancels = false;  // Some variable is both added and subtracted.
};

// The formula as a sum, if it is one with moderate coefficients.
std::optional<Sum> AsSum(const Formulas& formulas, FormulaId id);

// An inequality that holds where its surplus is above 0, and fails where it is below.
struct LinearTest {
  Sum surplus;
  // Computed in ints alone. Then there is no rounding, and it holds at a surplus of 0.
  bool exact = false;
};

std::optional<LinearTest> AsLinearTest(const Formulas& formulas, FormulaId id);

}  // namespace surefoot::search
