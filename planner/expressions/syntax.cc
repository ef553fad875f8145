#include "planner/expressions/syntax.h"

namespace surefoot {
namespace {

struct Notation {
  std::string_view symbol;
  Precedence precedence = Precedence::kAtom;
};

Notation NotationOf(Op op) {
  switch (op) {
    case Op::kConstant:
    case Op::kVariable:
    case Op::kBound:
    case Op::kDerived:
      break;
    case Op::kNot:
      return {"!", Precedence::kPrefix};
    case Op::kAnd:
      return {"&&", Precedence::kAnd};
    case Op::kOr:
      return {"||", Precedence::kOr};
    case Op::kEqual:
      return {"==", Precedence::kComparison};
    case Op::kNotEqual:
      return {"!=", Precedence::kComparison};
    case Op::kLess:
      return {"<", Precedence::kComparison};
    case Op::kLessEqual:
      return {"<=", Precedence::kComparison};
    case Op::kGreater:
      return {">", Precedence::kComparison};
    case Op::kGreaterEqual:
      return {">=", Precedence::kComparison};
    case Op::kIn:
      return {"in", Precedence::kComparison};
    case Op::kNegate:
      return {"-", Precedence::kPrefix};
    case Op::kAdd:
      return {"+", Precedence::kSum};
    case Op::kSubtract:
      return {"-", Precedence::kSum};
    case Op::kMultiply:
      return {"*", Precedence::kProduct};
    case Op::kDivide:
      return {"/", Precedence::kProduct};
    case Op::kModulo:
      return {"%", Precedence::kProduct};
    case Op::kConditional:
      return {"?", Precedence::kConditional};
    case Op::kMin:
      return {"min"};
    case Op::kMax:
      return {"max"};
    case Op::kAbs:
      return {"abs"};
    case Op::kFloor:
      return {"floor"};
    case Op::kCeil:
      return {"ceil"};
    case Op::kSqrt:
      return {"sqrt"};
    case Op::kKnown:
      return {"known"};
    case Op::kAll:
      return {"all"};
    case Op::kAny:
      return {"any"};
    case Op::kSum:
      return {"sum"};
  }
  return {};
}

}  // namespace

std::string_view SymbolOf(Op op) { return NotationOf(op).symbol; }

Precedence PrecedenceOf(Op op) { return NotationOf(op).precedence; }

}  // namespace surefoot
