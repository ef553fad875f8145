#include "planner/formats/pddl/undefined_goal.h"

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/expressions/printer.h"
#include "planner/roles/check_role.h"
#include "planner/semantics/evaluate.h"

namespace surefoot::pddl {

absl::Status RequireDefinedGoal(v1::Role& definition, State& state) {
  const Role& role = state.world().role();
  const Expression& goal = role.goals[0].condition;
  if (Evaluate(goal, state).known()) return absl::OkStatus();

  std::string text;
  for (const Expression& part :
       goal.op == Op::kAnd ? std::span(goal.operands) : std::span(&goal, 1)) {
    if (Evaluate(part, state).known()) continue;
    absl::StrAppend(&text, "known(", ToString(part, role.vocabulary), ") and ");
  }
  absl::StrAppend(&text, "(", definition.goals(0).condition(), ")");
  definition.mutable_goals(0)->set_condition(std::move(text));
  CheckedGoals checked = CheckGoals(definition.goals(), role.vocabulary, state.world().objects());
  if (!checked.diagnostics.empty()) {
    return absl::InvalidArgumentError(checked.diagnostics[0].message());
  }

  auto changed = std::make_shared<Role>(role);
  changed->goals = std::move(checked.goals);
  SUREFOOT_ASSIGN_OR_RETURN(auto world, World::Create(std::move(changed)));
  // The vocabulary is the same, and so are the slots.
  state.MoveTo(std::move(world));
  return absl::OkStatus();
}

}  // namespace surefoot::pddl
