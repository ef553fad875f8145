#include "planner/formats/pddl/derived.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "planner/expressions/names.h"
#include "planner/formats/pddl/formulas.h"

namespace surefoot::pddl {
namespace {

// Brings the variables of a rule's head, such as `(above ?a ?b - block)`, into scope.
void BindHead(const Form& head, Formulas& formulas, std::vector<Phrase>& guards) {
  formulas.Bind({.items = head.rest(), .place = head.place}, guards);
}

// Null after a mistake in its head.
Fluent* ReadRule(const Form& rule, Symbols& symbols, Errors& errors) {
  if (rule.rest().size() != 2 || rule.rest()[0].head().empty()) {
    errors.Report(rule, "expected `(:derived (name ?x - type) condition)`",
                  "join several conditions with `(and …)`");
    return nullptr;
  }
  const Form& head = rule.rest()[0];
  Formulas formulas(symbols, errors);
  std::vector<Phrase> guards;
  BindHead(head, formulas, guards);
  // Without its types, the head is a use of the predicate.
  std::vector<Form> use = {head.items[0]};
  for (const Formulas::Bound& bound : formulas.scope()) {
    use.push_back({.word = bound.word, .place = head.place});
  }
  Fluent* const fluent = formulas.Refer({.items = use, .place = head.place}, false).fluent;
  formulas.Condition(rule.rest()[1]);
  return fluent;
}

// The rule as a condition on the fact's `parameters`.
Phrase RuleCondition(const Form& rule, const Fluent& fluent,
                     const std::vector<std::string>& parameters, Formulas& formulas) {
  std::vector<Phrase> conditions;
  BindHead(rule.rest()[0], formulas, conditions);
  const std::vector<Formulas::Bound> variables = formulas.scope();
  bool takes_every_object = conditions.empty();
  for (size_t i = 0; i < variables.size(); ++i) {
    takes_every_object &= variables[i].type == fluent.keys[i];
  }
  for (size_t i = 0; i < variables.size(); ++i) {
    if (takes_every_object) {
      formulas.Rename(i, parameters[i]);
    } else {
      conditions.push_back(
          Join(Op::kEqual, {{Spelled(variables[i].name)}, {Spelled(parameters[i])}}));
    }
  }
  conditions.push_back(formulas.Condition(rule.rest()[1]));
  Phrase condition = Join(Op::kAnd, conditions);
  if (!takes_every_object)
    condition = {absl::StrCat("any(", condition.text, formulas.Binders(0), ")")};
  formulas.Unbind(0);
  return condition;
}

}  // namespace

std::vector<DerivedPredicate> ReadDerivedPredicates(const Definition& domain, Symbols& symbols,
                                                    Errors& errors) {
  std::vector<DerivedPredicate> predicates;
  absl::flat_hash_map<const Fluent*, size_t> positions;
  for (const Form& section : domain.sections) {
    if (section.head() != ":derived") continue;
    Fluent* const fluent = ReadRule(section, symbols, errors);
    if (fluent == nullptr) continue;
    fluent->derived = true;
    const auto [position, is_new] = positions.try_emplace(fluent, predicates.size());
    if (is_new) predicates.push_back({fluent});
    predicates[position->second].rules.push_back(&section);
  }
  return predicates;
}

v1::DerivedFact MakeDerivedFact(const DerivedPredicate& predicate, Symbols& symbols,
                                Errors& errors) {
  const Fluent& fluent = *predicate.fluent;
  v1::DerivedFact fact;
  fact.set_name(fluent.name);
  // The parameters are named as in the first rule.
  Formulas formulas(symbols, errors);
  std::vector<Phrase> guards;
  BindHead(predicate.rules[0]->rest()[0], formulas, guards);
  std::vector<std::string> parameters;
  for (const Formulas::Bound& bound : formulas.scope()) {
    v1::Parameter& parameter = *fact.add_parameters();
    parameter.set_name(bound.name);
    parameter.set_type(symbols.types()[fluent.keys[parameters.size()]].name);
    parameters.push_back(bound.name);
  }
  formulas.Unbind(0);
  std::vector<Phrase> rules;
  rules.reserve(predicate.rules.size());
  for (const Form* rule : predicate.rules) {
    rules.push_back(RuleCondition(*rule, fluent, parameters, formulas));
  }
  fact.set_value(Join(Op::kOr, rules).text);
  return fact;
}

}  // namespace surefoot::pddl
