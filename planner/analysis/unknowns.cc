#include "planner/analysis/unknowns.h"

#include "planner/base/lists.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

void CollectUnknowns(const Expression& node, const State& state, Arguments& bound,
                     std::vector<Slot>& slots) {
  const Evaluator evaluator(state, bound);
  if (evaluator.Evaluate(node).known()) return;
  std::span<const Expression> parts = node.operands;
  if (node.op == Op::kVariable) {
    if (const std::optional<Slot> slot = evaluator.SlotOf(node)) return slots.push_back(*slot);
  } else if (node.op == Op::kConditional) {
    const Scalar condition = evaluator.Evaluate(parts[0]);
    parts = parts.subspan(!condition.known() ? 0 : condition.is_true() ? 1 : 2, 1);
  } else if (node.op == Op::kAll || node.op == Op::kAny) {
    state.world().ForEachTuple(std::span(&node.index, 1), bound, [&] {
      CollectUnknowns(parts[0], state, bound, slots);
      return true;
    });
    return;
  }
  for (const Expression& part : parts) CollectUnknowns(part, state, bound, slots);
}

}  // namespace

std::vector<Slot> UnknownsBehind(const Expression& condition, const State& state) {
  std::vector<Slot> slots;
  Arguments bound;
  CollectUnknowns(condition, state, bound, slots);
  SortUnique(slots);
  return slots;
}

}  // namespace surefoot
