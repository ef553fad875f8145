// Expressions as they were written: names are not resolved, and every node knows its place.
// The trees point into the text that they were parsed from.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/expressions/expression.h"

namespace surefoot {

// Bytes of an expression's text.
struct Span {
  int begin = 0;
  int end = 0;

  std::string_view In(std::string_view text) const { return text.substr(begin, end - begin); }
};

struct Mistake {
  Span span;
  std::string message;
  std::string hint;  // A likely repair, or empty.
};
using Mistakes = std::vector<Mistake>;

struct Identifier {
  std::string_view text;
  Span span;
};

// `for name in type`.
struct Binder {
  Identifier name;
  Identifier type;
};

struct Syntax {
  Op op = Op::kConstant;  // kVariable stands for any name, and its operands are the keys.
  Span span;
  Value constant;
  Identifier name;  // For a name; and what a quantifier binds.
  Identifier type;  // What a quantifier ranges over.
  std::vector<Syntax> operands;
  int depth = 1;
};

// `target = value for name in type if condition`.
struct AssignmentSyntax {
  Syntax target;
  std::optional<Op> update;  // kAdd for `+=`, kSubtract for `-=`.
  Syntax value;
  std::vector<Binder> for_each;
  std::optional<Syntax> condition;
};

// How an operator or a function is written.
std::string_view SymbolOf(Op op);

// How tightly operators bind, loosest first.
enum class Precedence : uint8_t {
  kConditional,
  kOr,
  kAnd,
  kWordNot,
  kComparison,
  kSum,
  kProduct,
  kPrefix,
  kAtom,
};

Precedence PrecedenceOf(Op op);
inline Precedence Tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

}  // namespace surefoot
