// Which variables an expression reads, itself or through derived facts.

#pragma once

#include <algorithm>
#include <vector>

#include "planner/expressions/expression.h"

namespace surefoot {

// Visits `expression` and all the nodes below it, parents first. The values of derived facts are
// not among them.
template <typename Visit>
void ForEachNode(const Expression& expression, const Visit& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) ForEachNode(operand, visit);
}

// Whether the node itself, apart from its operands, reads the variable.
inline bool NodeReads(const Expression& node, VariableId variable) {
  if (node.op == Op::kDerived) return std::ranges::binary_search(node.fact->reads, variable);
  return node.op == Op::kVariable && node.index == variable;
}

// Each is sorted, without repeats.
std::vector<VariableId> VariablesRead(const Expression& expression);
// What its condition, its value and its target's keys read.
std::vector<VariableId> VariablesRead(const Assignment& assignment);
std::vector<VariableId> VariablesAssigned(const std::vector<Assignment>& postcondition);

}  // namespace surefoot
