#include "planner/formats/pddl/formulas.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"
#include "planner/formats/pddl/typed_list.h"

namespace surefoot::pddl {
namespace {

Phrase Negated(const Phrase& condition) {
  return {"not " + condition.At(Precedence::kPrefix), Precedence::kWordNot};
}

// The one of `ops` that PDDL writes as `word`.
std::optional<Op> OpNamed(std::string_view word, std::initializer_list<Op> ops) {
  for (const Op op : ops) {
    if (word == (op == Op::kEqual ? "=" : SymbolOf(op))) return op;
  }
  return std::nullopt;
}

}  // namespace

Phrase Join(Op op, const std::vector<Phrase>& operands) {
  if (operands.empty()) return {op == Op::kAnd ? "true" : "false"};
  if (operands.size() == 1) return operands.front();
  const bool logical = op == Op::kAnd || op == Op::kOr;
  const std::string_view symbol = !logical ? SymbolOf(op) : op == Op::kAnd ? "and" : "or";
  Phrase joined = {operands.front().At(PrecedenceOf(op)), PrecedenceOf(op)};
  for (const Phrase& operand : std::span(operands).subspan(1)) {
    joined.text.append(" ").append(symbol).append(" ");
    joined.text += operand.At(logical ? joined.precedence : Tighter(joined.precedence));
  }
  return joined;
}

Phrase NumberPhrase(double number) {
  // Small enough that no sum of constants overflows an int.
  const bool is_small_int = std::trunc(number) == number && std::abs(number) < 1e6;
  return {
      ToString(is_small_int ? Value::Int(static_cast<int64_t>(number)) : Value::Double(number))};
}

Phrase Formulas::Condition(const Form& form) {
  const std::string_view head = form.head();
  const std::span<const Form> rest = form.rest();
  if (form.is_list() && form.items.empty()) return {"true"};
  if (head == "and" || head == "or") return Junction(head == "and" ? Op::kAnd : Op::kOr, rest);
  if (head == "not") return errors_.HasOperands(form, 1) ? Negated(Condition(rest[0])) : Phrase();
  if (const auto op =
          OpNamed(head, {Op::kEqual, Op::kLess, Op::kLessEqual, Op::kGreater, Op::kGreaterEqual})) {
    return errors_.HasOperands(form, 2) ? Comparison(form, *op) : Phrase();
  }
  // These words may also name predicates, whose arguments are never lists.
  if (!rest.empty() && rest.back().is_list()) {
    if (head == "forall" || head == "exists") return Quantified(form);
    if (head == "imply") {
      if (!errors_.HasOperands(form, 2)) return {};
      return Join(Op::kOr, {Negated(Condition(rest[0])), Condition(rest[1])});
    }
    if (head == "preference" ||
        (rest.size() == 2 && (head == "at" || head == "over") && !rest[0].word.starts_with('?'))) {
      errors_.Unsupported(form, head == "preference" ? "preferences" : "timed conditions");
      return {};
    }
  }
  Reference reference = Refer(form, false);
  if (reference.fluent != nullptr) reference.fluent->read = true;
  return {std::move(reference.text)};
}

Phrase Formulas::Junction(Op op, std::span<const Form> operands) {
  std::vector<Phrase> phrases;
  phrases.reserve(operands.size());
  for (const Form& operand : operands) phrases.push_back(Condition(operand));
  return Join(op, phrases);
}

Phrase Formulas::Quantified(const Form& form) {
  if (!errors_.HasOperands(form, 2)) return {};
  const size_t outer = scope_.size();
  std::vector<Phrase> guards;
  Bind(form.rest()[0], guards);
  Phrase body = Condition(form.rest()[1]);
  if (scope_.size() == outer) return body;
  body = {absl::StrCat(form.head() == "forall" ? "all(" : "any(", body.text, Binders(outer),
                       guards.empty() ? "" : " if " + Join(Op::kAnd, guards).text, ")")};
  Unbind(outer);
  return body;
}

Phrase Formulas::Comparison(const Form& form, Op op) {
  const Form& left = form.rest()[0];
  const Form& right = form.rest()[1];
  const auto is_object = [&](const Form& side) {
    return side.word.starts_with('?') || symbols_.IsObject(side.word);
  };
  const auto is_number = [&](const Form& side) {
    return side.is_list() || (!is_object(side) && (side.number() || symbols_.Function(side.word)));
  };
  if (op != Op::kEqual || is_number(left) || is_number(right)) {
    return Join(op, {Number(left), Number(right)});
  }
  const Term a = ObjectTerm(left);
  const Term b = ObjectTerm(right);
  if (a.type == kNoObjectType || b.type == kNoObjectType) return {};
  if (!left.word.starts_with('?') && !right.word.starts_with('?')) {
    return {left.word == right.word ? "true" : "false"};
  }
  // A role may not compare types that share no object.
  const ObjectTypeId common = symbols_.types().CommonAncestor(a.type, b.type);
  if (common != a.type && common != b.type) return {"false"};
  return Join(op, {{a.text}, {b.text}});
}

Phrase Formulas::Number(const Form& form) {
  if (const std::optional<double> number = form.number()) {
    // A product of ints could overflow.
    return in_product_ ? Phrase{ToString(Value::Double(*number))} : NumberPhrase(*number);
  }
  if (form.word.starts_with('?')) {
    errors_.Report(form, Quoted(form.word) + " is an object, not a number");
    return {};
  }
  if (const auto op = OpNamed(form.head(), {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide})) {
    return Arithmetic(form, *op);
  }
  Reference reference = Refer(form, true);
  if (reference.fluent != nullptr) reference.fluent->read = true;
  return {std::move(reference.text)};
}

Phrase Formulas::Arithmetic(const Form& form, Op op) {
  std::vector<Phrase> operands;
  const bool outer = std::exchange(in_product_, in_product_ || op == Op::kMultiply);
  for (const Form& operand : form.rest()) operands.push_back(Number(operand));
  in_product_ = outer;
  if (op == Op::kSubtract && operands.size() == 1) {
    return {"-" + operands[0].At(Precedence::kAtom), Precedence::kPrefix};
  }
  const bool takes_many = op == Op::kAdd || op == Op::kMultiply;
  if ((!takes_many || operands.empty()) && !errors_.HasOperands(form, 2)) return {};
  // Groups a very long sum, which would otherwise be too deep an expression.
  constexpr size_t kGroup = 100;
  while (operands.size() > kGroup) {
    std::vector<Phrase> groups;
    for (size_t i = 0; i < operands.size(); i += kGroup) {
      const auto group = std::span(operands).subspan(i, std::min(kGroup, operands.size() - i));
      groups.push_back(Join(op, {group.begin(), group.end()}));
    }
    operands = std::move(groups);
  }
  return Join(op, operands);
}

Reference Formulas::Refer(const Form& form, bool numeric) {
  Reference reference = {symbols_.FindFluent(form, numeric)};
  if (reference.fluent == nullptr) return reference;
  for (const Form& argument : form.rest()) {
    Term term = ObjectTerm(argument);
    if (term.type != kNoObjectType) {
      symbols_.FitArgument(*reference.fluent, reference.keys.size(), argument, term.type);
    }
    reference.keys.push_back(std::move(term.text));
  }
  reference.text = Spelled(reference.fluent->name);
  if (!reference.keys.empty()) {
    absl::StrAppend(&reference.text, "[", absl::StrJoin(reference.keys, ", "), "]");
  }
  return reference;
}

Formulas::Term Formulas::ObjectTerm(const Form& form) {
  if (form.word.starts_with('?')) {
    const auto bound = std::ranges::find(scope_.rbegin(), scope_.rend(), form.word, &Bound::word);
    if (bound != scope_.rend()) return {Spelled(bound->name), bound->type};
    const std::string_view meant = errors_.speller().Closest(form.word, scope_, &Bound::word);
    errors_.Report(form, "unknown variable " + Quoted(form.word),
                   meant.empty() ? "declare it under `:parameters`" : DidYouMean(meant));
    return {};
  }
  const ObjectSymbol* const object = symbols_.FindObject(form);
  if (object == nullptr) return {};
  // A variable may hide a bare name. So may a parameter, whose name must not depend on the problem.
  const bool hidden = symbols_.IsVariableName(form.word) || !symbols_.IsConstant(form.word);
  return {hidden ? ToString(Value::String(std::string(form.word))) : Spelled(form.word),
          object->type};
}

std::string Formulas::FreshName(std::string_view word) {
  const std::string stem = LegalName(word);
  const int use = ++uses_[stem];
  std::string name = use == 1 ? stem : absl::StrCat(stem, use);
  while (
      name.size() <= kMaxNameBytes &&
      (symbols_.IsVariableName(name) || symbols_.IsConstant(name) || !given_.insert(name).second)) {
    name += '_';
  }
  return name;
}

void Formulas::Bind(const Form& list, std::vector<Phrase>& guards) {
  if (!list.is_list()) errors_.Report(list, "expected a list of variables, such as `(?x - type)`");
  const size_t outer = scope_.size();
  for (const TypedName& typed : ReadTypedList(list.items, errors_)) {
    const Form* const name = typed.name;
    if (scope_.size() >= kMaxArity) {
      errors_.Report(*name, absl::StrCat("over ", kMaxArity, " variables are bound here"));
      return;
    }
    if (!name->word.starts_with('?')) errors_.Report(*name, "a variable must begin with `?`");
    if (std::ranges::count(std::span(scope_).subspan(outer), name->word, &Bound::word) > 0) {
      errors_.Report(*name, Quoted(name->word) + " is declared twice");
    }
    std::vector<ObjectTypeId> each;
    const ObjectTypeId type = symbols_.types().Resolve(typed.types(), &each);
    scope_.push_back({name->word, FreshName(name->word.substr(1)), type});
    if (!errors_.Repeat(*name, symbols_.types()[type].name.size())) return;
    if (each.empty() || std::ranges::count(each, type) > 0) continue;
    const std::string member = FreshName("member");
    std::vector<Phrase> options;
    options.reserve(each.size());
    for (const ObjectTypeId option : each) {
      options.push_back(
          {absl::StrCat("any(", Spelled(scope_.back().name), " == ", member, " for ", member,
                        " in ", Spelled(symbols_.types()[option].name), ")")});
    }
    Phrase guard = Join(Op::kOr, options);
    if (errors_.Repeat(*name, guard.text.size())) guards.push_back(std::move(guard));
  }
}

std::string Formulas::Binders(size_t kept) const {
  std::string text;
  for (const Bound& bound : std::span(scope_).subspan(kept)) {
    absl::StrAppend(&text, " for ", Spelled(bound.name), " in ",
                    Spelled(symbols_.types()[bound.type].name));
  }
  return text;
}

}  // namespace surefoot::pddl
