#include "planner/compile/model/grounding_reuse.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace surefoot::search {
namespace {

// The variable and the value that meet a condition such as `open`, `!open` or `at == hall`.
std::pair<Var, FormulaId> AssignmentMeeting(const Formulas& formulas, FormulaId condition) {
  const Formula& node = formulas[condition];
  const std::span<const FormulaId> operands = formulas.operands(condition);
  if (node.op == Op::kNot) return {formulas[operands[0]].variable, Formulas::kFalse};
  if (node.op != Op::kEqual) return {node.variable, Formulas::kTrue};
  const int side = formulas.IsConstant(operands[0]) ? 1 : 0;
  return {formulas[operands[side]].variable, operands[1 - side]};
}

// By write: whether some call is sure to make it. A condition that fails now is taken to be met
// only by the write that plainly does so.
std::vector<bool> WritesWithinReach(const Model& model, const Valuation& values) {
  std::vector<int> missing(model.calls.size());
  std::vector<std::pair<int, CallId>> waits;
  std::vector<CallId> ready;
  for (CallId call(0); call < std::ssize(model.calls); ++call) {
    for (const FormulaId& condition : model.preconditions[call]) {
      if (model.Holds({&condition, 1}, values)) continue;
      ++missing[call];
      const auto [variable, value] = AssignmentMeeting(model.formulas, condition);
      const WriteId write = model.FindWrite(variable, value);
      if (write != kNone && model.formulas.IsConstant(value)) waits.emplace_back(write, call);
    }
    if (missing[call] == 0) ready.push_back(call);
  }
  const auto waiting = Lists<CallId>::Grouped(std::ssize(model.writes), waits);
  std::vector<bool> made(model.writes.size());
  for (size_t next = 0; next < ready.size(); ++next) {
    for (const Effect& effect : model.effects[ready[next]]) {
      if (effect.condition != Formulas::kTrue || made[effect.write]) continue;
      made[effect.write] = true;
      for (CallId call : waiting[effect.write]) {
        if (--missing[call] == 0) ready.push_back(call);
      }
    }
  }
  return made;
}

}  // namespace

bool CanRestoreGroundedFacts(const Model& model, const Grounding& grounding, const State& state,
                             const Valuation& values) {
  std::vector<Var> lost;
  for (Var variable(0); variable < std::ssize(model.variables); ++variable) {
    if (grounding.HasLost(state, model.variables[variable].slot)) lost.push_back(variable);
  }
  if (lost.empty()) return true;
  const std::vector<bool> made = WritesWithinReach(model, values);
  return std::ranges::all_of(lost, [&](Var variable) {
    const ModelVariable& place = model.variables[variable];
    return std::ranges::any_of(model.writes_to[variable], [&](WriteId write) {
      const Formula& value = model.formulas[model.writes[write].value];
      return made[write] && value.op == Op::kConstant &&
             model.ToValue(place.type, value.constant) == grounding.state().Get(place.slot);
    });
  });
}

}  // namespace surefoot::search
