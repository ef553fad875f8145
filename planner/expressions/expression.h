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
  kKnown,  // Whether its operand is known. It is never unknown itself.
  kAll,    // The one operand, with each object of type `index` bound in turn.
           // `constant` is the name that the source gave it.
  kAny,
};

// A node's value is unknown or of its `type`. Ints and doubles may meet as operands.
struct Expression {
  Op op = Op::kConstant;
  Type type = Type::kBool;
  int index = 0;
  Value constant;
  std::vector<Expression> operands;
  ObjectTypeId object_type = kNoObjectType;  // If set, the string names an object of this type.

  bool operator==(const Expression&) const = default;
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
inline size_t HeapBytesOf(const Assignment& one) {
  return HeapBytes(one.for_each, one.condition, one.target, one.value, one.for_each_names);
}

}  // namespace surefoot
