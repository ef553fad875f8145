// Which variables an expression reads.

#pragma once

#include <vector>

#include "planner/expressions/expression.h"

namespace surefoot {

// Visits `expression` and all the nodes below it, parents first.
template <typename Visit>
void ForEachNode(const Expression& expression, const Visit& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) ForEachNode(operand, visit);
}

// Each is sorted, without repeats.
std::vector<VariableId> VariablesRead(const Expression& expression);
// What its condition, its value and its target's keys read.
std::vector<VariableId> VariablesRead(const Assignment& assignment);
std::vector<VariableId> VariablesAssigned(const std::vector<Assignment>& postcondition);

}  // namespace surefoot
