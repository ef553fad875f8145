// Which way each variable of a formula must move, for the formula to move a given way.

#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "planner/compile/model/model.h"

namespace surefoot::search {

// A set of ways in which a value may change. True is above false.
struct Movement {
  static Movement Up() { return {.up = true}; }
  static Movement Down() { return {.down = true}; }
  static Movement Any() { return {.up = true, .down = true, .in_knowledge = true}; }
  static Movement Between(Type type, Scalar before, Scalar after);

  Movement Reversed() const { return {down, up, in_knowledge}; }
  bool Overlaps(Movement other) const {
    return (up && other.up) || (down && other.down) || (in_knowledge && other.in_knowledge);
  }
  bool operator==(const Movement&) const = default;

  bool up = false;
  bool down = false;
  bool in_knowledge = false;  // To or from unknown.
};

// Visits each variable with the movement that may move `formula` as `wanted`, from near `values`.
// A variable is visited once for each place where it stands.
void ForEachLever(const Formulas& formulas, FormulaId formula, Movement wanted,
                  const Valuation& values, absl::FunctionRef<void(Var, Movement)> visit);

}  // namespace surefoot::search
