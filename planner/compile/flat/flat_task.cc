#include "planner/compile/flat/flat_task.h"

#include <utility>

#include "planner/base/small_array.h"

namespace surefoot::search {

void FlatTask::ApplyWithComputedEffects(const FlatOperator& op, double* state) const {
  struct Result {
    int variable;
    double value;
  };
  const SmallArray<Result, 32> results(op.computed_effects.size());
  size_t made = 0;
  for (const ComputedEffect& effect : op.computed_effects) {
    if (!quantities.AllHold(effect.conditions, state)) continue;
    results[made++] = {effect.variable, quantities.Value(effect.value, state)};
  }
  for (const SimpleEffect& effect : op.effects) {
    state[effect.variable] = effect.After(state[effect.variable]);
  }
  for (size_t i = 0; i < made; ++i) state[results[i].variable] = results[i].value;
}

}  // namespace surefoot::search
