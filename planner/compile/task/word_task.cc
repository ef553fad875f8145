#include "planner/compile/task/word_task.h"

#include "planner/compile/task/task.h"

namespace surefoot::search {

std::unique_ptr<const WordTask> WordTask::From(const Task& task) {
  if (task.has_registers() || task.first_test != task.always() || task.first_test > kCapacity ||
      task.operator_count() > kCapacity || task.slow_effects.item_count() > 0 ||
      task.has_axioms()) {
    return nullptr;
  }
  const auto needs = [&](RuleId rule) {
    return task.masks[rule].empty() ? 0 : task.masks[rule][0].bits;
  };
  auto small = std::make_unique<WordTask>();
  small->goal = needs(task.goal_rule());
  for (Fact fact(0); fact < task.first_test; ++fact) small->all_facts |= BitOf(fact);
  for (OperatorId op(0); op < task.operator_count(); ++op) {
    const Update update = task.updates[op].empty() ? Update() : task.updates[op][0];
    small->operators[op] = {needs(Task::RuleOf(op)), update.clear, update.set,
                            *task.fixed_costs[op]};
    small->all_operators |= BitOf(op);
    if (task.fixed_costs[op] == 0) small->free_operators |= BitOf(op);
    for (Fact fact : Members<Fact>(needs(Task::RuleOf(op))))
      small->facts[fact].needed_by |= BitOf(op);
    for (Fact fact : task.adds[op]) small->facts[fact].set_by |= BitOf(op);
  }
  return small;
}

}  // namespace surefoot::search
