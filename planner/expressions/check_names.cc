// The part of the checker that says what names and strings stand for.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/checker.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"
#include "planner/expressions/printer.h"

namespace surefoot {
namespace {

// The whole of a name like `has-key`, of which the lexer saw `part`.
std::string_view HyphenatedAround(std::string_view text, Span part) {
  const auto in_name = [](char c) {
    return c == '-' || c == '.' || IsDigit(c) || (c & 0x80) != 0 || IsLetter(c);
  };
  const int limit = static_cast<int>(kMaxNameBytes);
  Span whole = part;
  while (whole.begin > std::max(0, part.begin - limit) && in_name(text[whole.begin - 1])) {
    --whole.begin;
  }
  while (whole.end < std::min(static_cast<int>(text.size()), part.end + limit) &&
         in_name(text[whole.end])) {
    ++whole.end;
  }
  return whole.In(text);
}

// Whether both list their values, and have none in common. Long lists pass, so that the time to
// check an expression does not grow with them.
bool ShareNoValue(const Variable& a, const Variable& b) {
  constexpr size_t kMaxCompared = 64;
  return !a.values.empty() && !b.values.empty() && a.values.size() <= kMaxCompared &&
         std::ranges::none_of(
             a.values, [&](const std::string& value) { return b.value_set.contains(value); });
}

}  // namespace

Checker::Domain Checker::DomainOf(const Expression& expression) const {
  if (expression.op == Op::kConstant) return kAnyString;
  if (expression.op == Op::kDerived) return DomainOf(expression.fact->value);
  const bool is_variable = expression.op == Op::kVariable;
  return {is_variable ? &vocabulary_.variables[expression.index] : nullptr, expression.object_type};
}

Expression Checker::ObjectConstant(ObjectId object) const {
  return {.type = Type::kString,
          .constant = Value::String(objects_.Name(object)),
          .object_type = objects_.TypeOf(object)};
}

Checker::Checked Checker::CheckConstant(const Syntax& syntax, Domain domain) {
  const Value& value = syntax.constant;
  if (value.type() == Type::kString && domain.object_type != kNoObjectType) {
    const ObjectId object = objects_.Find(value.as_string());
    if (object != kNoObject) return ObjectConstant(object);
    const auto candidates = objects_.Of(domain.object_type);
    return Report(syntax.span, "unknown object " + Quoted(value.as_string()),
                  DidYouMean(speller_.Closest(value.as_string(), candidates, objects_.NameOf())));
  }
  const Variable* const variable = domain.variable;
  if (value.type() == Type::kString && variable != nullptr && !variable->values.empty() &&
      !variable->value_set.contains(value.as_string())) {
    return Report(syntax.span,
                  absl::StrCat(Excerpt(syntax), " is not a value of ", Quoted(variable->name)),
                  SuggestValue(value.as_string(), variable->values, speller_));
  }
  return Expression{.type = value.type(), .constant = value};
}

Checker::Checked Checker::CheckName(const Syntax& syntax, Domain domain) {
  const std::string_view name = syntax.name.text;
  const auto bound = std::ranges::find(bound_, name, &Parameter::name);
  const auto variable = vocabulary_.variable_ids.find(name);
  if (bound == bound_.end() && variable != vocabulary_.variable_ids.end()) {
    if (domain.variable != nullptr &&
        ShareNoValue(*domain.variable, vocabulary_.variables[variable->second])) {
      return Report(syntax.span, absl::StrCat(Quoted(name), " has no value in common with ",
                                              Quoted(domain.variable->name)));
    }
    return CheckEntry(syntax, variable->second);
  }
  Expression node = {.op = Op::kBound, .type = Type::kString};
  if (bound != bound_.end()) {
    if (bound->type == kNoObjectType) return std::nullopt;
    node.index = static_cast<int>(bound - bound_.begin());
    node.object_type = bound->type;
  } else if (forgiven_.contains(name)) {
    return std::nullopt;
  } else if (const DerivedFact* fact = vocabulary_.FindDerived(name)) {
    return CheckDerived(syntax, *fact);
  } else if (const ObjectId object = objects_.Find(name); object != kNoObject) {
    node = ObjectConstant(object);
  } else {
    return Report(syntax.name.span, "unknown name " + Quoted(name),
                  HintForUnknown(syntax.name, domain));
  }
  if (syntax.operands.empty()) return node;
  return Report(syntax.span, Quoted(name) + " is an object, and takes no keys");
}

std::string Checker::HintForUnknown(const Identifier& name, Domain domain) {
  if (mistakes_.size() > kMaxMistakes) return "";
  const Variable* const variable = domain.variable;
  const std::string in_quotes = ToString(Value::String(std::string(name.text)));
  if (variable != nullptr && variable->value_set.contains(name.text)) {
    return "a string goes in quotes: " + Quoted(in_quotes);
  }
  const std::string_view whole = HyphenatedAround(text_, name.span);
  if (vocabulary_.HasValueNamed(whole) || objects_.Find(whole) != kNoObject) {
    return "a name with `-` or `.` goes between backquotes: " + Spelled(whole);
  }
  if (vocabulary_.type_ids.contains(name.text)) {
    return "that is a type: use one of its objects, a parameter, or `all` or `any`";
  }
  std::string_view closest = speller_.Closest(name.text, bound_, &Parameter::name);
  if (closest.empty())
    closest = speller_.Closest(name.text, vocabulary_.variables, &Variable::name);
  if (closest.empty()) {
    closest = speller_.Closest(name.text, vocabulary_.derived,
                               [](const auto& fact) -> std::string_view { return fact->name; });
  }
  if (closest.empty()) closest = speller_.Closest(name.text, objects_.All(), objects_.NameOf());
  if (!closest.empty()) return DidYouMean(closest);
  if (domain.object_type != kNoObjectType) return "declare it under `types`, or as a parameter";
  if (variable != nullptr && variable->type == Type::kString) {
    return "a string goes in quotes: " + Quoted(in_quotes);
  }
  return "declare it under `state`";
}

Checker::Checked Checker::CheckEntry(const Syntax& syntax, VariableId id) {
  const Variable& variable = vocabulary_.variables[id];
  if (syntax.operands.size() != variable.keys.size()) {
    return Report(syntax.span, WrongKeyCount(variable, syntax.operands.size()),
                  "it is declared as " + Quoted(Signature(variable, vocabulary_)));
  }
  Expression node = {
      .op = Op::kVariable, .type = variable.type, .index = id, .object_type = variable.object_type};
  node.operands.reserve(variable.keys.size());
  for (size_t i = 0; i < variable.keys.size(); ++i) {
    if (Checked key = CheckObject(syntax.operands[i], variable.keys[i])) {
      node.operands.push_back(*std::move(key));
    }
  }
  if (node.operands.size() < variable.keys.size()) return std::nullopt;
  return node;
}

Checker::Checked Checker::CheckDerived(const Syntax& syntax, const DerivedFact& fact) {
  Variable shape = {.name = fact.name};
  for (const Parameter& parameter : fact.parameters) shape.keys.push_back(parameter.type);
  if (syntax.operands.size() != shape.keys.size()) {
    return Report(syntax.span, WrongKeyCount(shape, syntax.operands.size()),
                  "it is derived as " + Quoted(Signature(shape, vocabulary_)));
  }
  if (derived_links_ > kMaxDerivedLinks) return std::nullopt;  // That was reported.
  derived_links_ += fact.reads.size();
  if (derived_links_ > kMaxDerivedLinks) {
    return Report(syntax.span, absl::StrCat("expressions read variables through derived facts in "
                                            "over ",
                                            kMaxDerivedLinks, " ways"));
  }
  Expression node = {.op = Op::kDerived,
                     .type = fact.value.type,
                     .has_bounds = fact.value.has_bounds && IsNumber(fact.value.type),
                     .object_type = fact.value.object_type,
                     .fact = &fact};
  for (size_t i = 0; i < shape.keys.size(); ++i) {
    if (Checked argument = CheckObject(syntax.operands[i], shape.keys[i])) {
      node.operands.push_back(*std::move(argument));
    }
  }
  if (node.operands.size() < shape.keys.size()) return std::nullopt;
  return node;
}

Checker::Checked Checker::CheckObject(const Syntax& syntax, ObjectTypeId type) {
  Checked checked = Check(syntax, {nullptr, type});
  if (!checked) return std::nullopt;
  if (checked->object_type != kNoObjectType && objects_.IsSubtype(checked->object_type, type)) {
    return checked;
  }
  return Report(syntax.span,
                absl::StrCat(Excerpt(syntax), " is ", KindOf(*checked), ", but this place takes ",
                             KindOf({.object_type = type})));
}

bool Checker::Bind(const Binder& binder) {
  const std::string_view name = binder.name.text;
  const auto type = vocabulary_.type_ids.find(binder.type.text);
  Parameter parameter = {std::string(name), kNoObjectType};
  if (const std::string fault = NameFault(name, NameKind::kIdentifier); !fault.empty()) {
    Report(binder.name.span, absl::StrCat("the name ", Quoted(name), " ", fault));
  } else if (vocabulary_.HasValueNamed(name) ||
             std::ranges::find(bound_, name, &Parameter::name) != bound_.end()) {
    Report(binder.name.span, Quoted(name) + " already means something here", "choose another name");
  } else if (bound_.size() >= kMaxArity) {
    Report(binder.name.span, absl::StrCat("over ", kMaxArity, " names are bound here"));
  } else if (type == vocabulary_.type_ids.end()) {
    const auto closest = speller_.Closest(binder.type.text, vocabulary_.types, &ObjectType::name);
    Report(binder.type.span, "unknown type " + Quoted(binder.type.text),
           closest.empty() ? "declare it under `types`" : DidYouMean(closest));
  } else {
    parameter.type = type->second;
  }
  bound_.push_back(std::move(parameter));
  return bound_.back().type != kNoObjectType;
}

Checker::Checked Checker::CheckAddend(const Syntax& syntax) {
  Checked checked = Check(syntax);
  if (!checked || IsNumber(checked->type)) return checked;
  return Report(syntax.span,
                absl::StrCat(Excerpt(syntax), " is ", KindOf(*checked), ", not a number"),
                "`sum` adds numbers, and `count` counts where a condition holds");
}

Checker::Checked Checker::CheckQuantifier(const Syntax& syntax) {
  const bool sound = Bind({syntax.name, syntax.type});
  Checked body;
  if (bound_.size() <= kMaxArity) {
    body = syntax.op == Op::kSum ? CheckAddend(syntax.operands[0]) : CheckBool(syntax.operands[0]);
  }
  Expression node = {
      .op = syntax.op, .index = bound_.back().type, .constant = Value::String(bound_.back().name)};
  bound_.pop_back();
  if (!sound || !body) return std::nullopt;
  node.type = body->type;
  node.has_bounds = node.op == Op::kSum;
  node.operands.push_back(*std::move(body));
  return node;
}

}  // namespace surefoot
