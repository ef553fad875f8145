#include "planner/expressions/checker.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/parser.h"
#include "planner/expressions/scalar.h"

namespace surefoot {
namespace {

// Whether bounds on its operands give bounds on the node, or a truth for it.
bool InheritsBounds(const Expression& node) {
  const auto bounded = std::ranges::count_if(node.operands, &Expression::has_bounds);
  if (node.op == Op::kMultiply) return bounded == 1;
  if (node.op == Op::kDivide) return node.operands[0].has_bounds;
  return bounded > 0 && node.op != Op::kModulo && node.op != Op::kAbs && node.op != Op::kIn &&
         IsNumber(node.operands[0].type);
}

bool AreOfDisjointTypes(const Expression& a, const Expression& b, const ObjectTable& objects) {
  return a.object_type != kNoObjectType && b.object_type != kNoObjectType &&
         !objects.IsSubtype(a.object_type, b.object_type) &&
         !objects.IsSubtype(b.object_type, a.object_type);
}

}  // namespace

std::optional<Expression> Checker::Condition(std::string_view text,
                                             std::span<const Parameter> parameters) {
  Begin(text, parameters);
  const std::optional<Syntax> syntax = ParseExpression(text, mistakes_);
  Checked checked = syntax ? CheckBool(*syntax) : std::nullopt;
  if (!mistakes_.empty()) return std::nullopt;
  return checked;
}

std::optional<Expression> Checker::Number(std::string_view text,
                                          std::span<const Parameter> parameters) {
  Begin(text, parameters);
  const std::optional<Syntax> syntax = ParseExpression(text, mistakes_);
  Checked checked = syntax ? CheckNumber(*syntax) : std::nullopt;
  if (!mistakes_.empty()) return std::nullopt;
  return checked;
}

std::optional<Expression> Checker::AnyValue(const Syntax& syntax, std::string_view text,
                                            std::span<const Parameter> parameters) {
  Begin(text, parameters);
  Checked checked = Check(syntax);
  if (!mistakes_.empty()) return std::nullopt;
  return checked;
}

void Checker::Begin(std::string_view text, std::span<const Parameter> parameters) {
  text_ = text;
  bound_.assign(parameters.begin(), parameters.end());
  mistakes_.clear();
}

std::nullopt_t Checker::Report(Span span, std::string message, std::string hint) {
  if (mistakes_.size() <= kMaxMistakes) {
    mistakes_.push_back({span, std::move(message), std::move(hint)});
  }
  return std::nullopt;
}

std::string Checker::Excerpt(const Syntax& syntax) const { return Quoted(syntax.span.In(text_)); }

std::string Checker::KindOf(const Expression& expression) const {
  if (expression.object_type == kNoObjectType) return WithArticle(expression.type);
  return "an object of type " + Quoted(vocabulary_.types[expression.object_type].name);
}

std::string Checker::HintForType(const Expression& expression, std::string usual) const {
  if (expression.op != Op::kVariable || expression.type != Type::kString) return usual;
  const Variable& variable = vocabulary_.variables[expression.index];
  if (!variable.initial.known() || !variable.values.empty()) return usual;
  const std::string& text = variable.initial.as_string();
  const std::string cause = "its initial value " + Quoted(text) + " is a string; ";
  for (const char* word : {"yes", "no", "on", "off", "true", "false"}) {
    if (EqualsIgnoringCase(text, word))
      return cause + "a bool is `true` or `false`, without quotes";
  }
  if (text.empty() || !IsDigit(text.back())) return usual;
  return text.find_first_not_of("0123456789+-.,_ ") == std::string::npos
             ? cause + "a number has no quotes and no separators"
             : usual;
}

Checker::Checked Checker::Check(const Syntax& syntax, Domain domain) {
  switch (syntax.op) {
    case Op::kConstant:
      return CheckConstant(syntax, domain);
    case Op::kVariable: {
      Checked name = CheckName(syntax, domain);
      if (!name || name->op != Op::kVariable || !vocabulary_.variables[name->index].json) {
        return name;
      }
      return Report(syntax.span,
                    Excerpt(syntax) + " is json, and expressions can ask only whether it is known",
                    "write `known(…)`, or list it under `observes` or `forgets`");
    }
    case Op::kNot:
    case Op::kAnd:
    case Op::kOr:
      return CheckLogic(syntax);
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kIn:
      return CheckEquality(syntax);
    case Op::kConditional:
      return CheckConditional(syntax, domain);
    case Op::kKnown:
      return CheckKnown(syntax);
    case Op::kAll:
    case Op::kAny:
    case Op::kSum:
      return CheckQuantifier(syntax);
    case Op::kLess:
    case Op::kLessEqual:
    case Op::kGreater:
    case Op::kGreaterEqual:
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kModulo:
    case Op::kMin:
    case Op::kMax:
    case Op::kNegate:
    case Op::kAbs:
    case Op::kFloor:
    case Op::kCeil:
    case Op::kSqrt:
      return CheckArithmetic(syntax);
    case Op::kBound:  // The parser takes every name for a variable's.
    case Op::kDerived:
      break;
  }
  return std::nullopt;
}

Checker::Checked Checker::CheckOrJson(const Syntax& syntax) {
  return syntax.op == Op::kVariable ? CheckName(syntax, kAnyString) : Check(syntax);
}

Checker::Checked Checker::CheckBool(const Syntax& syntax) {
  Checked checked = Check(syntax);
  if (!checked || checked->type == Type::kBool) return checked;
  const char* const example = IsNumber(checked->type) ? " > 0" : " == …";
  return Report(syntax.span,
                absl::StrCat(Excerpt(syntax), " is ", KindOf(*checked), ", not a condition"),
                HintForType(*checked, "compare it, as in " +
                                          Quoted(std::string(syntax.span.In(text_)) + example)));
}

Checker::Checked Checker::CheckNumber(const Syntax& syntax) {
  Checked checked = Check(syntax);
  if (!checked || IsNumber(checked->type)) return checked;
  return Report(syntax.span,
                absl::StrCat(Excerpt(syntax), " is ", KindOf(*checked), ", not a number"),
                checked->type == Type::kBool
                    ? "`condition ? 1 : 0` makes a number of a bool"
                    : HintForType(*checked, "strings take only `==`, `!=` and `in`"));
}

Checker::Checked Checker::CheckLogic(const Syntax& syntax) {
  Expression node = {.op = syntax.op, .type = Type::kBool};
  bool sound = true;
  for (const Syntax& operand : syntax.operands) {
    Checked checked = CheckBool(operand);
    if (!checked) {
      sound = false;
    } else if (checked->op == node.op && node.op != Op::kNot) {
      std::ranges::move(checked->operands, std::back_inserter(node.operands));
    } else {
      node.operands.push_back(*std::move(checked));
    }
  }
  if (!sound) return std::nullopt;
  return node;
}

Checker::Checked Checker::CheckKnown(const Syntax& syntax) {
  Checked operand = CheckOrJson(syntax.operands[0]);
  if (!operand) return std::nullopt;
  Expression node = {.op = Op::kKnown, .type = Type::kBool};
  node.operands.push_back(*std::move(operand));
  return node;
}

// Everything that takes only numbers, the orderings included.
Checker::Checked Checker::CheckArithmetic(const Syntax& syntax) {
  const bool gives_double = syntax.op == Op::kDivide || syntax.op == Op::kSqrt;
  Expression node = {.op = syntax.op, .type = gives_double ? Type::kDouble : Type::kInt};
  node.operands.reserve(syntax.operands.size());
  for (const Syntax& operand : syntax.operands) {
    if (Checked checked = CheckNumber(operand)) {
      if (checked->type == Type::kDouble) node.type = Type::kDouble;
      node.operands.push_back(*std::move(checked));
    }
  }
  if (node.operands.size() < syntax.operands.size()) return std::nullopt;
  if (node.op == Op::kFloor || node.op == Op::kCeil) node.type = Type::kInt;
  if (IsOrdering(node.op)) node.type = Type::kBool;
  node.has_bounds = InheritsBounds(node);
  if (node.op == Op::kNegate && node.operands[0].op == Op::kConstant) {
    const Scalar negated = Calculate(Op::kNegate, Scalar::Of(node.operands[0].constant));
    if (negated.known()) return Expression{.type = node.type, .constant = negated.ToValue()};
  }
  return node;
}

bool Checker::AreComparable(const Expression& a, const Expression& b) const {
  if (a.object_type != kNoObjectType && b.object_type != kNoObjectType) {
    return objects_.RootOf(a.object_type) == objects_.RootOf(b.object_type);
  }
  return a.type == b.type || (IsNumber(a.type) && IsNumber(b.type));
}

// One operand is the subject, and says which strings the others may be: `"calm" == mood`
// is checked like `mood == "calm"`.
Checker::Checked Checker::CheckEquality(const Syntax& syntax) {
  const size_t subject_at = syntax.op != Op::kIn && syntax.operands[0].op == Op::kConstant ? 1 : 0;
  const Syntax& subject_syntax = syntax.operands[subject_at];
  Checked subject = Check(subject_syntax);
  Expression node = {.op = syntax.op, .type = Type::kBool};
  node.operands.resize(syntax.operands.size());
  bool sound = subject.has_value();
  for (size_t i = 0; i < syntax.operands.size(); ++i) {
    if (i == subject_at) continue;
    const Syntax& operand = syntax.operands[i];
    Checked other = Check(operand, subject ? DomainOf(*subject) : kAnyString);
    if (subject && other &&
        (!AreComparable(*subject, *other) || AreOfDisjointTypes(*subject, *other, objects_))) {
      other = Report(operand.span,
                     absl::StrCat(Excerpt(operand), " is ", KindOf(*other), ", but ",
                                  Excerpt(subject_syntax), " is ", KindOf(*subject)),
                     HintForType(*subject, "compare values of one type"));
    }
    sound = sound && other;
    if (other) node.operands[i] = *std::move(other);
  }
  if (!sound) return std::nullopt;
  node.operands[subject_at] = *std::move(subject);
  node.has_bounds = InheritsBounds(node);
  return node;
}

Checker::Checked Checker::CheckConditional(const Syntax& syntax, Domain domain) {
  Checked condition = CheckBool(syntax.operands[0]);
  Checked then = Check(syntax.operands[1], domain);
  Checked otherwise = Check(syntax.operands[2], domain);
  if (!condition || !then || !otherwise) return std::nullopt;
  if (!AreComparable(*then, *otherwise)) {
    return Report(
        syntax.span,
        absl::StrCat("one branch is ", KindOf(*then), ", and the other ", KindOf(*otherwise)),
        "give both branches one type");
  }
  Expression node = {.op = Op::kConditional,
                     .type = then->type == otherwise->type ? then->type : Type::kDouble};
  if (then->object_type != kNoObjectType && otherwise->object_type != kNoObjectType) {
    node.object_type = then->object_type;
    while (!objects_.IsSubtype(otherwise->object_type, node.object_type)) {
      node.object_type = vocabulary_.types[node.object_type].parent;
    }
  }
  for (Checked* operand : {&condition, &then, &otherwise}) {
    node.operands.push_back(std::move(**operand));
  }
  return node;
}

}  // namespace surefoot
