// Checked expressions: names are resolved, and every node has a type.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/expressions/value.h"
#include "planner/expressions/vocabulary.h"

namespace surefoot {

enum class Op : uint8_t {
  kConstant,  // `constant`.
  kVariable,  // Variable `index`. The operands are its keys.
  kBound,     // The object at `index` among those bound: parameters, then quantifiers, inward.
  kNot,
  kAnd,  // Two or more operands.
  kOr,   // Two or more operands.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kIn,  // The first operand equals one of the others.
  kNegate,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kConditional,  // Condition, then, else.
  kMin,          // Two or more operands.
  kMax,          // Two or more operands.
  kAbs,
  kFloor,
  kCeil,
  kSqrt,
  kKnown,  // Whether its operand is known. It is never unknown itself.
  kAll,    // The one operand, with each object of type `index` bound in turn.
           // `constant` is the name that the source gave it.
  kAny,
  kSum,      // `count(p …)` is held as `sum(p ? 1 : 0 …)`.
  kDerived,  // The derived `fact`. The operands are its arguments.
};

// Whether the operator binds a name for its operand.
inline bool IsQuantifier(Op op) { return op == Op::kAll || op == Op::kAny || op == Op::kSum; }

// A node's value is unknown or of its `type`. Ints and doubles may meet as operands.
struct Expression {
  Op op = Op::kConstant;
  Type type = Type::kBool;
  // For a number: it has bounds even while some terms of a sum in it may or may not be there. For a
  // comparison: one of its sides does, and it is true or false wherever the bounds say so.
  bool has_bounds = false;
  int index = 0;
  Value constant;
  std::vector<Expression> operands;
  ObjectTypeId object_type = kNoObjectType;  // If set, the string names an object of this type.
  const DerivedFact* fact = nullptr;         // It belongs to the role's vocabulary.

  bool operator==(const Expression&) const = default;
};

// A named expression, which others read like a variable. It has an *entry* for each tuple of
// arguments. Bools may be recursive, and an entry is then true only if it follows without itself.
struct DerivedFact {
  std::string name;
  std::vector<Parameter> parameters;
  Expression value;               // Only its parameters are bound in it.
  std::vector<VariableId> reads;  // Also through other facts. Sorted, without repeats.
  // Facts that depend on each other share a stratum. Apart from those, a fact reads only lower
  // ones.
  int stratum = 0;
  bool recursive = false;
  int depth = 0;  // Of its value, with the facts of lower strata written out.
  // Set for a fact that is so small that it is evaluated anew at each use: the operations that
  // this takes. Such a fact has no quantifier and no recursion, nor has any that it reads.
  std::optional<double> inline_work;
};

// `target = value`. `x += e` is held as `x = x + e`.
//
// Where several assignments of one step meet in one place, the additive ones add up, and true
// wins over false. Any other disagreement leaves the place unknown.
struct Assignment {
  std::vector<ObjectTypeId> for_each;   // Made once for each tuple of these, which it binds.
  std::optional<Expression> condition;  // Made only where this holds before the step.
  Expression target;                    // A kVariable node.
  Expression value;                     // An int is widened for a double target.
  bool additive = false;                // Written with `+=` or `-=`.
  std::vector<std::string> for_each_names;

  bool operator==(const Assignment&) const = default;
};

inline size_t HeapBytesOf(const Expression& node) {
  return HeapBytes(node.constant, node.operands);
}
inline size_t HeapBytesOf(const DerivedFact& fact) {
  return HeapBytes(fact.name, fact.parameters, fact.value, fact.reads);
}
inline size_t HeapBytesOf(const Assignment& one) {
  return HeapBytes(one.for_each, one.condition, one.target, one.value, one.for_each_names);
}

}  // namespace surefoot
