#include "planner/roles/open_invariants.h"

#include <algorithm>
#include <span>
#include <utility>

#include "planner/expressions/limits.h"
#include "planner/expressions/scalar.h"

namespace surefoot {
namespace {

bool HidesAShape(const Expression& node, int bound) {
  const auto is_fixed = [](const Expression& argument) {
    return argument.op == Op::kBound || argument.op == Op::kConstant;
  };
  if (node.op != Op::kDerived || node.fact->recursive ||
      !std::ranges::all_of(node.operands, is_fixed)) {
    return false;
  }
  const Op op = node.fact->value.op;
  return op == Op::kAnd || op == Op::kAll || op == Op::kDerived || IsOrdering(op) ||
         (op == Op::kOr && bound > 0);
}

// Moves a fact's value to a place with `bound` names in scope. False if it then binds too many.
bool PutArguments(std::span<const Expression> arguments, int bound, int inner, Expression& node) {
  if (node.op == Op::kBound && node.index < std::ssize(arguments)) {
    node = arguments[node.index];
  } else if (node.op == Op::kBound) {
    node.index += bound - static_cast<int>(arguments.size());
  }
  if (IsQuantifier(node.op) && std::cmp_greater(bound + ++inner, kMaxArity)) return false;
  return std::ranges::all_of(node.operands, [&](Expression& operand) {
    return PutArguments(arguments, bound, inner, operand);
  });
}

}  // namespace

bool InvariantOpener::Open(Expression& node, int bound) {
  while (HidesAShape(node, bound)) {
    copied_bytes_ += sizeof(Expression) + HeapBytes(node.fact->value);
    if (copied_bytes_ > kMaxRoleBytes) return false;
    opened_.insert(node.fact);
    Expression value = node.fact->value;
    if (!PutArguments(node.operands, bound, 0, value)) return false;
    node = std::move(value);
  }
  if (node.op == Op::kAll) return Open(node.operands[0], bound + 1);
  // `all(p if c)` is held as `!c || p`.
  if (node.op == Op::kOr && node.operands.size() == 2 && bound > 0)
    return Open(node.operands[1], bound);
  return node.op != Op::kAnd || std::ranges::all_of(node.operands, [&](Expression& operand) {
           return Open(operand, bound);
         });
}

}  // namespace surefoot
