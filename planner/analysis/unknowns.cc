#include "planner/analysis/unknowns.h"

#include "planner/base/lists.h"
#include "planner/roles/work.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

// How often the whole condition may be evaluated.
constexpr double kMostPasses = 16;

void CollectUnknowns(const Expression& node, const State& state, Arguments& bound,
                     double& work_left, std::vector<Slot>& slots) {
  const Evaluator evaluator(state, bound);
  // Each level evaluates all that is below it again. Where that would take too long, every unknown
  // that is read is named, even one that does not matter.
  if (work_left > 0) work_left -= WorkOf(node, state.world().objects());
  if ((work_left > 0 || node.op == Op::kVariable) && evaluator.Evaluate(node).known()) return;
  std::span<const Expression> parts = node.operands;
  if (node.op == Op::kVariable) {
    if (const std::optional<Slot> slot = evaluator.SlotOf(node)) return slots.push_back(*slot);
  } else if (node.op == Op::kConditional) {
    const Scalar condition = evaluator.Evaluate(parts[0]);
    parts = parts.subspan(!condition.known() ? 0 : condition.is_true() ? 1 : 2, 1);
  } else if (node.op == Op::kAll || node.op == Op::kAny) {
    state.world().ForEachTuple(std::span(&node.index, 1), bound, [&] {
      CollectUnknowns(parts[0], state, bound, work_left, slots);
      return true;
    });
    return;
  }
  for (const Expression& part : parts) CollectUnknowns(part, state, bound, work_left, slots);
}

}  // namespace

std::vector<Slot> UnknownsBehind(const Expression& condition, const State& state) {
  std::vector<Slot> slots;
  Arguments bound;
  double work_left = kMostPasses * WorkOf(condition, state.world().objects());
  CollectUnknowns(condition, state, bound, work_left, slots);
  SortUnique(slots);
  return slots;
}

}  // namespace surefoot
