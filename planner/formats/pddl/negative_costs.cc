#include "planner/formats/pddl/negative_costs.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/compile/grounding/grounding.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/reads.h"
#include "planner/formats/pddl/metric.h"
#include "planner/roles/work.h"
#include "planner/semantics/evaluate.h"

namespace surefoot::pddl {
namespace {

// Reading a problem stays quick: past this many steps, the remaining calls go unchecked.
constexpr int64_t kMaxCostCheckWork = 20'000'000;

bool IsNegativeNumber(const Value& value) {
  return value.known() && IsNumber(value.type()) && value.as_number() < 0;
}

// By ActionId: whether the cost has a minus sign, or reads a function that has a negative value.
std::vector<bool> SuspectCosts(const State& state) {
  const Role& role = state.world().role();
  std::vector<bool> has_negative(role.vocabulary.variables.size());
  const auto note = [&](Slot slot, const Value& value) {
    if (IsNegativeNumber(value)) has_negative[slot.variable()] = true;
  };
  for (VariableId id = 0; id < std::ssize(has_negative); ++id) note(id, state.Get(id));
  state.ForEachEntry(note);
  std::vector<bool> suspect(role.actions.size());
  for (size_t action = 0; action < suspect.size(); ++action) {
    ForEachNode(role.actions[action].cost, [&](const Expression& node) {
      if (node.op == Op::kNegate || node.op == Op::kSubtract || IsNegativeNumber(node.constant) ||
          (node.op == Op::kVariable && has_negative[node.index])) {
        suspect[action] = true;
      }
    });
  }
  return suspect;
}

const Form& ActionNamed(const Definition& domain, std::string_view name) {
  for (const Form& section : domain.sections) {
    if (section.head() == ":action" && section.rest()[0].word == name) return section.rest()[0];
  }
  return *domain.name;
}

}  // namespace

void RefuseNegativeCosts(const Definition& domain, const State& state, Errors& errors) {
  const std::vector<bool> suspect = SuspectCosts(state);
  if (std::ranges::count(suspect, true) == 0) return;
  const auto grounding = Grounding::Create(state, {.join_steps = kMaxCostCheckWork});
  if (!grounding.ok()) return;
  const World& world = state.world();
  const std::vector<bool> unchanging = UnchangingVariables(world.role());
  double work = 0;
  for (const Call& call : grounding->calls()) {
    if (!suspect[call.action]) continue;
    const Action& action = world.role().actions[call.action];
    work += WorkOf(action, world.objects());
    if (work > kMaxCostCheckWork) return;
    const Value cost = Evaluate(action.cost, state, call.arguments);
    if (!IsNegativeNumber(cost)) continue;
    const bool is_fixed = std::ranges::all_of(VariablesRead(action.cost),
                                              [&](VariableId id) { return unchanging[id]; });
    if (!is_fixed && IsStale(call, state, {})) continue;
    errors.Report(ActionNamed(domain, action.name),
                  absl::StrCat("effects that can improve the metric are not supported, and ",
                               Quoted(world.CallName(call)), " costs ", ToString(cost)),
                  kWithoutMetric);
    return;
  }
}

}  // namespace surefoot::pddl
