#pragma once

#include <algorithm>
#include <climits>
#include <utility>
#include <vector>

#include "planner/base/budget.h"
#include "planner/compile/compiled_role.h"
#include "planner/planning/query.h"

namespace surefoot::search {

// Calls of a model, in the order in which they are to be made.
using CallSequence = absl::InlinedVector<CallId, 16>;

// One request, in the terms of the role as compiled for it.
struct Request {
  Request(const CompiledRole& compiled, const State& state, const Valuation& values,
          const PlanQuery& query)
      : compiled(compiled),
        state(state),
        values(values),
        strategy(query.strategy),
        max_goals(query.max_goals > 0 ? query.max_goals : INT_MAX) {
    for (const Call& call : query.excluded) {
      if (const CallId id = compiled.Find(call); id != kNone) excluded.push_back(id);
    }
    const std::vector<Call>& calls = compiled.model().calls;
    for (const ActionId action : query.suspended) {
      for (const Call& call : std::ranges::equal_range(calls, action, {}, &Call::action)) {
        excluded.emplace_back(&call - calls.data());
      }
    }
    SortUnique(excluded);
    for (int goal = 0; !query.undone.empty() && goal < std::ssize(compiled.goals()); ++goal) {
      if (FailsOnlyIn(query.undone, compiled.goals()[goal], state)) half_done.push_back(goal);
    }
  }
  // The same, but for searches that start from the `values` that the calls `taken` lead to.
  Request(const Request& whole, CallSequence taken, const Valuation& values)
      : compiled(whole.compiled),
        state(whole.state),
        values(values),
        strategy(whole.strategy),
        max_goals(whole.max_goals),
        excluded(whole.excluded),
        half_done(whole.half_done),
        taken(std::move(taken)) {}

  const Model& model() const { return compiled.model(); }
  bool IsHalfDone(int goal) const { return std::ranges::binary_search(half_done, goal); }

  const CompiledRole& compiled;
  const State& state;
  const Valuation& values;
  Strategy strategy = Strategy::kAuto;
  int max_goals;
  std::vector<CallId> excluded;  // Ascending.
  // The goals that fail only where the instance's own steps undid them as planned. Ascending.
  GoalSet half_done;
  CallSequence taken;  // They lead from `state` to `values`.
};

}  // namespace surefoot::search
