#include "planner/expressions/reads.h"

#include <algorithm>
#include <utility>

namespace surefoot {
namespace {

void CollectReads(const Expression& expression, std::vector<VariableId>& out) {
  ForEachNode(expression, [&](const Expression& node) {
    if (node.op == Op::kVariable) out.push_back(node.index);
    if (node.op == Op::kDerived) {
      out.insert(out.end(), node.fact->reads.begin(), node.fact->reads.end());
    }
  });
}

std::vector<VariableId> SortedSet(std::vector<VariableId> variables) {
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

}  // namespace

std::vector<VariableId> VariablesRead(const Expression& expression) {
  std::vector<VariableId> variables;
  CollectReads(expression, variables);
  return SortedSet(std::move(variables));
}

std::vector<VariableId> VariablesRead(const Assignment& assignment) {
  std::vector<VariableId> variables;
  if (assignment.condition) CollectReads(*assignment.condition, variables);
  for (const Expression& key : assignment.target.operands) CollectReads(key, variables);
  CollectReads(assignment.value, variables);
  return SortedSet(std::move(variables));
}

std::vector<VariableId> VariablesAssigned(const std::vector<Assignment>& postcondition) {
  std::vector<VariableId> variables;
  variables.reserve(postcondition.size());
  for (const Assignment& assignment : postcondition) variables.push_back(assignment.target.index);
  return SortedSet(std::move(variables));
}

}  // namespace surefoot
