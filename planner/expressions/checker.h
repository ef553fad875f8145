// From text to checked expressions: parses, resolves names and checks types.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/expressions/expression.h"
#include "planner/expressions/object_table.h"
#include "planner/expressions/spelling.h"
#include "planner/expressions/syntax.h"

namespace surefoot {

// Checks the expressions of one role. A name is a parameter or a quantified name if there is one,
// else a variable or a derived fact, else an object.
class Checker {
 public:
  // Both must outlive the checker.
  Checker(const Vocabulary& vocabulary, const ObjectTable& objects)
      : vocabulary_(vocabulary), objects_(objects) {}

  // Marks a name whose declaration was refused, so that its uses are not reported as well.
  void Forgive(std::string_view name) { forgiven_.emplace(name); }

  // Each returns nothing if the text has a mistake or uses a forgiven name.
  // A parameter whose type is kNoObjectType counts as forgiven.
  std::optional<Expression> Condition(std::string_view text,
                                      std::span<const Parameter> parameters = {});
  std::optional<Expression> Number(std::string_view text,
                                   std::span<const Parameter> parameters = {});
  std::optional<std::vector<Assignment>> Postcondition(std::string_view text,
                                                       std::span<const Parameter> parameters = {});
  // Of any type.
  std::optional<Expression> AnyValue(const Syntax& syntax, std::string_view text,
                                     std::span<const Parameter> parameters);
  // A variable, an entry, or a keyed variable's bare name for all its entries. The result assigns
  // unknown to them.
  std::optional<Assignment> Entries(std::string_view text, std::span<const Parameter> parameters);

  // Those in the last text checked.
  const Mistakes& mistakes() const { return mistakes_; }

 private:
  using Checked = std::optional<Expression>;

  // The strings that make sense in some place: those of a variable, or the objects of a type.
  struct Domain {
    const Variable* variable;
    ObjectTypeId object_type;
  };
  static constexpr Domain kAnyString = {nullptr, kNoObjectType};

  void Begin(std::string_view text, std::span<const Parameter> parameters);
  std::nullopt_t Report(Span span, std::string message, std::string hint = "");
  std::string Excerpt(const Syntax& syntax) const;
  // Such as "an int" or "a `room`".
  std::string KindOf(const Expression& expression) const;
  // The hint for a value of the wrong type: `usual`, unless it is a variable that is a string only
  // because it began as `no`, `on` or "30".
  std::string HintForType(const Expression& expression, std::string usual) const;

  // In checker.cc: operators.
  Checked Check(const Syntax& syntax, Domain domain = kAnyString);
  // As Check, but it may be a json variable.
  Checked CheckOrJson(const Syntax& syntax);
  Checked CheckBool(const Syntax& syntax);
  Checked CheckNumber(const Syntax& syntax);
  Checked CheckLogic(const Syntax& syntax);
  Checked CheckKnown(const Syntax& syntax);
  Checked CheckArithmetic(const Syntax& syntax);
  Checked CheckEquality(const Syntax& syntax);
  Checked CheckConditional(const Syntax& syntax, Domain domain);
  bool AreComparable(const Expression& a, const Expression& b) const;

  // In check_names.cc: names, keys and strings that stand for something.
  Checked CheckConstant(const Syntax& syntax, Domain domain);
  Checked CheckName(const Syntax& syntax, Domain domain);
  Checked CheckEntry(const Syntax& syntax, VariableId id);
  Checked CheckDerived(const Syntax& syntax, const DerivedFact& fact);
  Checked CheckObject(const Syntax& syntax, ObjectTypeId type);
  Checked CheckQuantifier(const Syntax& syntax);
  Checked CheckAddend(const Syntax& syntax);
  Expression ObjectConstant(ObjectId object) const;
  std::string HintForUnknown(const Identifier& name, Domain domain);
  Domain DomainOf(const Expression& expression) const;
  // Pushes the name on `bound_`, even if it returns false.
  bool Bind(const Binder& binder);

  // In check_assignments.cc.
  std::optional<Assignment> CheckAssignment(const AssignmentSyntax& syntax);
  Checked CheckTarget(const Syntax& syntax);
  std::nullopt_t RefuseDerivedTarget(Span span, const DerivedFact& fact);
  Checked CheckAssignedValue(const AssignmentSyntax& syntax, const Expression& target);

  const Vocabulary& vocabulary_;
  const ObjectTable& objects_;
  NameSet forgiven_;
  Speller speller_;
  std::string_view text_;
  std::vector<Parameter> bound_;
  Mistakes mistakes_;
  size_t derived_links_ = 0;  // In all the texts so far.
};

}  // namespace surefoot
