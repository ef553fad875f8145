// A task as local search sees it: specialised to one start, with every value a double, so that a
// step takes some ten nanoseconds to simulate.
//
// It adds up sums in its own order, and is careless of unknown values and of ints past 2^53. So it
// proves nothing, and a plan that is found on it counts only once the task itself has taken it.
//
// A *mover* is a variable such as `at`, whose values are *places* between which *moves* lead.
// Local search leaves those moves implicit: each operator names the places where it must be taken,
// and whoever takes it travels there first. An operator whose meaning depends on the place, as
// through `price[at]`, has a *variant* for each.

#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/compile/flat/quantities.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

using FlatOperatorId = Id<struct FlatOperatorTag>;
using MoverId = Id<struct MoverTag>;

struct FlatVariable {
  bool discrete = false;  // Its values are names, not amounts: none is nearer to another.
  MoverId mover;
};

// `variable = clamp(amount + (relative ? variable : 0), low, high)`, as most effects are.
struct SimpleEffect {
  double After(double before) const {
    if (is_decimal) [[unlikely]] {
      return std::min(std::max(decimal::Add(before, amount), low), high);
    }
    return std::min(std::max(relative ? before + amount : amount, low), high);
  }

  Quantity variable;
  bool relative = false;
  bool is_decimal = false;  // It is relative, and its variable is decimal.
  double amount = 0;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

// `variable = value`, where the conditions hold.
struct ComputedEffect {
  Quantity variable;
  Quantity value;
  Quantity change;  // The value less the variable.
  Conjunction conditions;
};

// A mover at one of its places.
struct Position {
  bool operator==(const Position&) const = default;

  Quantity variable;
  double place = 0;
};

struct FlatOperator {
  bool is_move() const { return moves != kNone; }
  // A move with no other condition or effect, and a fixed cost.
  bool is_plain_move() const {
    return is_move() && positions.size() == 1 && conditions.empty() && effects.size() == 1 &&
           computed_effects.empty() && computed_cost == kNone;
  }
  bool Assigns(Quantity variable) const {
    return std::ranges::count(effects, variable, &SimpleEffect::variable) > 0 ||
           std::ranges::count(computed_effects, variable, &ComputedEffect::variable) > 0;
  }
  template <typename Visit>
  void ForEachAssigned(Visit visit) const {
    for (const SimpleEffect& effect : effects) visit(effect.variable);
    for (const ComputedEffect& effect : computed_effects) visit(effect.variable);
  }

  absl::InlinedVector<Position, 1> positions;
  Conjunction conditions;  // Its other preconditions.
  absl::InlinedVector<SimpleEffect, 3> effects;
  std::vector<ComputedEffect> computed_effects;
  double fixed_cost = 0;
  Quantity computed_cost;  // Added to that, unless it is kNone.
  int work = 0;            // Of taking it.

  ActionId action = 0;
  OperatorId source = kNone;  // Its variants are its neighbours with the same source.
  MoverId moves;              // For a move. Its first position is where it starts,
  double destination = 0;     // and this is where it ends.
};

struct Mover {
  Quantity variable;
  std::vector<double> places;  // Ascending.
};

struct FlatTask {
  int width() const { return static_cast<int>(start.size()); }
  int operator_count() const { return static_cast<int>(operators.size()); }

  double Cost(const FlatOperator& op, const double* state) const {
    if (op.computed_cost == kNone) return op.fixed_cost;
    return op.fixed_cost + quantities.Value(op.computed_cost, state);
  }

  // Makes the operator's effects, whether or not its preconditions hold.
  void Apply(const FlatOperator& op, double* state) const {
    if (!op.computed_effects.empty()) return ApplyWithComputedEffects(op, state);
    for (const SimpleEffect& effect : op.effects) {
      state[effect.variable] = effect.After(state[effect.variable]);
    }
  }
  void ApplyWithComputedEffects(const FlatOperator& op, double* state) const;

  // How far the condition is from holding: 0 if it does, and 1 where there is no measure.
  double Gap(const Condition& condition, const double* state) const {
    const double value = quantities.Value(condition.quantity, state);
    if (condition.Admits(value)) return 0;
    if (std::isnan(value) || IsDiscrete(condition.quantity)) return 1;
    return condition.GapFrom(value);
  }

  bool IsDiscrete(Quantity quantity) const {
    return quantities.IsVariable(quantity) && variables[quantity].discrete;
  }
  bool IsAmount(Quantity quantity) const {
    return !IsDiscrete(quantity) && !quantities.IsDisjunction(quantity);
  }
  MoverId MoverOf(Quantity quantity) const {
    return quantities.IsVariable(quantity) ? variables[quantity].mover : MoverId();
  }

  // The variants of a task's operator, as a range of ids.
  std::pair<FlatOperatorId, FlatOperatorId> VariantsOf(OperatorId source) const {
    return {first_variants[source], first_variants[source + 1]};
  }

  Quantities quantities;
  std::vector<FlatVariable> variables;
  std::vector<double> start;
  std::vector<Mover> movers;
  std::vector<FlatOperator> operators;
  std::vector<FlatOperatorId> first_variants;  // By the task's operator, and one more.
  FlatOperator goal;  // It has no effects, and its positions are among its conditions too.
};

}  // namespace surefoot::search
