// What it is for changes to breach an invariant. The guard asks it of predictions, and runs ask it
// of reports.

#pragma once

#include <optional>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "planner/semantics/state.h"

namespace surefoot {

// An invariant, or a part of one that counts as its own, that changes turn from true to not true.
// Or a bound that is false already, and that they move further from true.
struct Breach {
  const Expression* condition = nullptr;
  Arguments bound;
  bool false_already = false;
};

// Visits the breaches until `visit` returns false, and returns whether it never did. `changes` are
// in the order of their slots.
bool ForEachBreach(const Expression& invariant, const State& state, std::span<const Change> changes,
                   absl::FunctionRef<bool(const Breach&)> visit);

// For changes that were made: "the invariant `air > 0` was broken (air went from 1 to 0)".
std::string DescribeBreach(const Breach& breach, const State& before, const Changes& changes);

// The guard without the precondition: a phrase as from WhyStale, or nothing.
std::optional<std::string> WhyItBreaksInvariant(const Action& action, const State& state,
                                                const Changes& predicted);

}  // namespace surefoot
