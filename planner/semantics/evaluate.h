// What expressions and steps mean. Guards use these functions, and so does the replay that
// every plan must pass, so the search's own faster forms answer to them.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planner/expressions/expression.h"
#include "planner/semantics/evaluator.h"
#include "planner/semantics/state.h"

namespace surefoot {

// Three-valued: what depends on an unknown is unknown, as are overflow and division by zero.
Value Evaluate(const Expression& expression, const State& state,
               std::span<const ObjectId> arguments = {});

// Of its condition alone. planner/semantics/goals.h takes its `when` into account.
inline bool Holds(const Goal& goal, const State& state) {
  return Evaluator(state, {}).Evaluate(goal.condition).is_true();
}

// What the call's postcondition assigns, all of it read from `state`. A value that cannot be
// computed, or does not fit its slot, is predicted as unknown; so is every entry that an
// unknown key could mean. The changes are in the order of their slots.
Changes Predict(const Call& call, const State& state);
// The same for any assignments, with `arguments` bound.
Changes Predict(const std::vector<Assignment>& postcondition, const Arguments& arguments,
                const State& state);

// The guard sees neither of the next two.
//
// The slots that the call's `observes` names in `state`, in order. An entry with an unknown key
// names none.
std::vector<Slot> Observed(const Call& call, const State& state);

// Unknown, for each slot that the call's `forgets` names in `state`, in the order of the slots. An
// entry with an unknown key names every slot that it could mean.
Changes Forgotten(const Call& call, const State& state);

// Adds to what is `predicted` of a call all else that a plan takes it to change: what its action
// assumes, and what it forgets. The result is in the order of the slots.
Changes OutcomeOf(const Call& call, const State& state, Changes predicted);

// The call's cost in `state`, unless that is unknown or negative.
inline std::optional<double> CostOf(const Call& call, const State& state) {
  const Expression& expression = state.world().role().actions[call.action].cost;
  const Scalar cost = Evaluator(state, call.arguments).Evaluate(expression);
  if (!cost.known() || cost.as_number() < 0) return std::nullopt;
  return cost.as_number();
}

// The guard: whether the precondition fails in `state`, or `predicted` would break an invariant.
// An invariant `all(…)` counts as one for each object, as `a && b` counts as two. A step is
// also stale if the derived facts that it must check take too much work.
bool IsStale(const Call& call, const State& state, const Changes& predicted);

// For a stale call, a phrase such as "its precondition `ammo <= 10` is false (ammo is 50)".
std::string WhyStale(const Call& call, const State& state, const Changes& predicted);

}  // namespace surefoot
