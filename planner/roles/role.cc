#include "planner/roles/role.h"

#include "planner/base/lists.h"

namespace surefoot {

std::vector<VariableId> VariablesChanged(const Action& action) {
  std::vector<VariableId> variables;
  for (const auto* assignments :
       {&action.postcondition, &action.observes, &action.forgets, &action.assumes}) {
    for (const Assignment& one : *assignments) variables.push_back(one.target.index);
  }
  SortUnique(variables);
  return variables;
}

size_t HeapBytesOf(const Goal& goal) {
  return HeapBytes(goal.name, goal.condition, goal.when, goal.utility, goal.each, goal.objects);
}

size_t HeapBytesOf(const Action& action) {
  return HeapBytes(action.name, action.parameters, action.precondition, action.postcondition,
                   action.cost, action.fulfills, action.invariants, action.observes, action.forgets,
                   action.assumes);
}

size_t HeapBytesOf(const Role& role) {
  const Vocabulary& vocabulary = role.vocabulary;
  size_t derived_bytes = BlockBytes(vocabulary.derived) + HeapBytes(vocabulary.derived_by_name);
  for (const auto& fact : vocabulary.derived) {
    derived_bytes += Allocated(sizeof(DerivedFact)) + HeapBytes(*fact);
  }
  return derived_bytes +
         HeapBytes(vocabulary.types, vocabulary.variables, vocabulary.type_ids,
                   vocabulary.variable_ids) +
         HeapBytes(role.name, role.slots, role.goals, role.actions, role.invariants,
                   role.facts_in_invariants, role.finish, role.action_ids) +
         role.objects.declared_bytes() + role.objects.added_bytes() +
         role.initial_values.BytesApartFrom({});
}

}  // namespace surefoot
