#include "planner/expressions/syntax.h"

#include <array>

namespace surefoot {
namespace {

struct Notation {
  std::string_view symbol;
  Precedence precedence = Precedence::kAtom;
};

// In the order of Op.
constexpr auto kNotations = std::to_array<Notation>({
    {""},
    {""},
    {""},
    {"!", Precedence::kPrefix},
    {"&&", Precedence::kAnd},
    {"||", Precedence::kOr},
    {"==", Precedence::kComparison},
    {"!=", Precedence::kComparison},
    {"<", Precedence::kComparison},
    {"<=", Precedence::kComparison},
    {">", Precedence::kComparison},
    {">=", Precedence::kComparison},
    {"in", Precedence::kComparison},
    {"-", Precedence::kPrefix},
    {"+", Precedence::kSum},
    {"-", Precedence::kSum},
    {"*", Precedence::kProduct},
    {"/", Precedence::kProduct},
    {"%", Precedence::kProduct},
    {"?", Precedence::kConditional},
    {"min"},
    {"max"},
    {"abs"},
    {"floor"},
    {"ceil"},
    {"known"},
    {"all"},
    {"any"},
});
static_assert(kNotations.size() == static_cast<size_t>(Op::kAny) + 1);

}  // namespace

std::string_view SymbolOf(Op op) { return kNotations[static_cast<int>(op)].symbol; }

Precedence PrecedenceOf(Op op) { return kNotations[static_cast<int>(op)].precedence; }

}  // namespace surefoot
