// The part of the checker that reads postconditions.

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/checker.h"
#include "planner/expressions/parser.h"
#include "planner/expressions/printer.h"

namespace surefoot {
namespace {

// Text that two assignments share if they always meet and may not differ; empty if this one has no
// such rival. Under `for` or `if`, amounts add up and true wins, as PDDL needs.
std::string RivalryKey(const Assignment& assignment, const Vocabulary& vocabulary,
                       std::span<const Parameter> parameters) {
  if (!assignment.condition && assignment.for_each.empty()) {
    return ToString(assignment.target, vocabulary, parameters);
  }
  if (assignment.additive || assignment.target.type == Type::kBool) return "";
  Assignment without_value = assignment;
  without_value.value = assignment.target;
  return ToString(without_value, vocabulary, parameters);
}

}  // namespace

std::optional<std::vector<Assignment>> Checker::Postcondition(
    std::string_view text, std::span<const Parameter> parameters) {
  Begin(text, parameters);
  const auto parsed = ParsePostcondition(text, mistakes_);
  if (!parsed) return std::nullopt;
  std::vector<Assignment> assignments;
  NameMap<size_t> rivals;  // Positions in `assignments`, by RivalryKey.
  bool sound = true;
  for (const AssignmentSyntax& syntax : *parsed) {
    std::optional<Assignment> assignment = CheckAssignment(syntax);
    bound_.resize(parameters.size());
    sound = sound && assignment;
    if (!assignment) continue;
    const std::string key =
        parsed->size() > 1 ? RivalryKey(*assignment, vocabulary_, parameters) : "";
    if (!key.empty()) {
      const auto [entry, is_first] = rivals.try_emplace(key, assignments.size());
      if (!is_first) {
        const Assignment& first = assignments[entry->second];
        if (first.additive || assignment->additive || first.value != assignment->value) {
          Report(syntax.target.span, Excerpt(syntax.target) + " is assigned twice",
                 "all assignments read the state before the step, so write one that does both");
        }
        continue;
      }
    }
    assignments.push_back(*std::move(assignment));
  }
  if (!sound || !mistakes_.empty()) return std::nullopt;
  return assignments;
}

std::optional<Assignment> Checker::Entries(std::string_view text,
                                           std::span<const Parameter> parameters) {
  Begin(text, parameters);
  if (const DerivedFact* fact = vocabulary_.FindDerived(Trim(text))) {
    return RefuseDerivedTarget({0, static_cast<int>(text.size())}, *fact);
  }
  Assignment entries;
  if (const auto whole = vocabulary_.variable_ids.find(Trim(text));
      whole != vocabulary_.variable_ids.end()) {
    const Variable& variable = vocabulary_.variables[whole->second];
    entries.target = {.op = Op::kVariable,
                      .type = variable.type,
                      .index = whole->second,
                      .object_type = variable.object_type};
    for (const ObjectTypeId key : variable.keys) {
      const int index = static_cast<int>(parameters.size() + entries.for_each.size());
      entries.target.operands.push_back(
          {.op = Op::kBound, .type = Type::kString, .index = index, .object_type = key});
      entries.for_each.push_back(key);
      entries.for_each_names.push_back(vocabulary_.types[key].name);
    }
  } else {
    const std::optional<Syntax> syntax = ParseExpression(text, mistakes_);
    Checked target = syntax ? CheckOrJson(*syntax) : std::nullopt;
    if (!target || !mistakes_.empty()) return std::nullopt;
    if (target->op == Op::kDerived) return RefuseDerivedTarget(syntax->span, *target->fact);
    if (target->op != Op::kVariable) {
      return Report(syntax->span, Excerpt(*syntax) + " is not a variable or an entry of one",
                    "write a name such as `amount` or `open[door]`");
    }
    entries.target = *std::move(target);
  }
  entries.value = {.type = entries.target.type};
  return entries;
}

// Leaves the names that the assignment binds on `bound_`.
std::optional<Assignment> Checker::CheckAssignment(const AssignmentSyntax& syntax) {
  Assignment assignment = {.additive = syntax.update.has_value()};
  bool sound = true;
  for (const Binder& binder : syntax.for_each) {
    sound = Bind(binder) && sound;
    assignment.for_each.push_back(bound_.back().type);
    assignment.for_each_names.push_back(bound_.back().name);
  }
  Checked target = CheckTarget(syntax.target);
  Checked value = target ? CheckAssignedValue(syntax, *target) : Check(syntax.value);
  if (syntax.condition) {
    assignment.condition = CheckBool(*syntax.condition);
    sound = sound && assignment.condition;
  }
  if (!sound || !target || !value) return std::nullopt;
  assignment.target = *std::move(target);
  if (syntax.update) {
    assignment.value = {.op = *syntax.update, .type = assignment.target.type};
    assignment.value.operands.push_back(assignment.target);
    assignment.value.operands.push_back(*std::move(value));
  } else {
    assignment.value = *std::move(value);
  }
  return assignment;
}

std::nullopt_t Checker::RefuseDerivedTarget(Span span, const DerivedFact& fact) {
  const std::string example =
      fact.reads.empty() ? ""
                         : ", such as " + Quoted(vocabulary_.variables[fact.reads.front()].name);
  return Report(span, Quoted(fact.name) + " is derived, so it only follows from other values",
                "name a variable that it reads" + example);
}

Checker::Checked Checker::CheckTarget(const Syntax& syntax) {
  Checked target = Check(syntax);
  if (!target || target->op == Op::kVariable) return target;
  if (target->op == Op::kDerived) return RefuseDerivedTarget(syntax.span, *target->fact);
  return Report(syntax.span,
                Excerpt(syntax) + " is an object, and only a variable can be assigned");
}

Checker::Checked Checker::CheckAssignedValue(const AssignmentSyntax& syntax,
                                             const Expression& target) {
  if (syntax.update && !IsNumber(target.type)) {
    return Report(syntax.target.span,
                  absl::StrCat(Excerpt(syntax.target), " is ", KindOf(target),
                               ", and only a number can be added to"),
                  HintForType(target, "write `=`"));
  }
  if (target.object_type != kNoObjectType) return CheckObject(syntax.value, target.object_type);
  Checked value = Check(syntax.value, DomainOf(target));
  if (!value || value->type == target.type) return value;
  if (value->type == Type::kInt && target.type == Type::kDouble) return value;
  std::string hint = HintForType(target, "assign " + KindOf(target));
  if (value->type == Type::kDouble && target.type == Type::kInt) {
    hint = "round it with `floor(…)` or `ceil(…)`, or declare the variable as a double";
  }
  return Report(syntax.value.span,
                absl::StrCat(Excerpt(syntax.value), " is ", KindOf(*value), ", but ",
                             Excerpt(syntax.target), " is ", KindOf(target)),
                hint);
}

}  // namespace surefoot
