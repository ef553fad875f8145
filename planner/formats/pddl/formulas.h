// From PDDL's conditions and numeric terms to the text of expressions.

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "planner/expressions/syntax.h"
#include "planner/formats/pddl/symbols.h"

namespace surefoot::pddl {

// Expression text that knows when it needs parentheses.
struct Phrase {
  std::string text;
  Precedence precedence = Precedence::kAtom;

  // The text, as an operand that must bind at least this tightly.
  std::string At(Precedence loosest) const {
    return precedence < loosest ? "(" + text + ")" : text;
  }
};

// `operands` with the infix `op` between them. None are `true` for kAnd, and `false` for kOr.
Phrase Join(Op op, const std::vector<Phrase>& operands);
Phrase NumberPhrase(double number);

// A use of a predicate or a function, such as `at[truck, depot]`.
struct Reference {
  Fluent* fluent = nullptr;  // Null after a mistake.
  std::vector<std::string> keys;
  std::string text;
};

// Translates the formulas of an action, a derived predicate or the goal. After a mistake the text
// is meaningless.
class Formulas {
 public:
  // A `?variable` in scope.
  struct Bound {
    std::string_view word;
    std::string name;  // In the role. No two are the same, even in different scopes.
    ObjectTypeId type = kRootType;
  };

  Formulas(Symbols& symbols, Errors& errors) : symbols_(symbols), errors_(errors) {}

  Phrase Condition(const Form& form);
  Phrase Number(const Form& form);
  Reference Refer(const Form& form, bool numeric);

  // Brings a list of typed variables into scope. A role has no `(either …)` and no guests, so such
  // a variable gets a wider type, and a condition that narrows it is appended to `guards`.
  void Bind(const Form& list, std::vector<Phrase>& guards);
  const std::vector<Bound>& scope() const { return scope_; }
  // Ends the scope of all but the first `kept` variables.
  void Unbind(size_t kept) { scope_.resize(kept); }
  // Gives a variable in scope another name in the role.
  void Rename(size_t position, std::string name) { scope_[position].name = std::move(name); }
  // " for r in room", for each variable after the first `kept`.
  std::string Binders(size_t kept) const;

 private:
  struct Term {
    std::string text;
    ObjectTypeId type = kNoObjectType;  // None after a mistake.
  };

  Phrase Junction(Op op, std::span<const Form> operands);
  Phrase Quantified(const Form& form);
  Phrase Comparison(const Form& form, Op op);
  Phrase Arithmetic(const Form& form, Op op);
  Term ObjectTerm(const Form& form);
  std::string FreshName(std::string_view word);

  Symbols& symbols_;
  Errors& errors_;
  std::vector<Bound> scope_;
  NameMap<int> uses_;  // Of each word.
  NameSet given_;
  bool in_product_ = false;
};

}  // namespace surefoot::pddl
