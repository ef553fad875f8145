#include "planner/compile/model/postcondition.h"

#include <algorithm>

#include "planner/compile/model/normal_form.h"

namespace surefoot::search {

std::span<const GroundAssignment> PostconditionGrounder::Ground(
    const Call& call, std::vector<FormulaId>& requirements) {
  written_.clear();
  combined_.clear();
  Arguments bound = call.arguments;
  const Action& action = world_.role().actions[call.action];
  for (const auto* assignments : {&action.postcondition, &action.assumes, &action.forgets}) {
    for (const Assignment& assignment : *assignments) {
      world_.ForEachTuple(assignment.for_each, bound, [&] {
        Add(assignment, assignments == &action.postcondition, bound, requirements);
        return instantiator_.KeepGoing();
      });
    }
  }
  // Most postconditions are short, and name each place once.
  const auto repeats = [&](const GroundAssignment& one) {
    return std::ranges::count(written_, one.variable, &GroundAssignment::variable) > 1;
  };
  if (written_.size() <= kMostUnsortedEffects && std::ranges::none_of(written_, repeats))
    return written_;
  std::ranges::stable_sort(written_, {}, &GroundAssignment::variable);
  for (auto first = written_.begin(), last = first; first != written_.end(); first = last) {
    while (last != written_.end() && last->variable == first->variable) ++last;
    const std::span rivals(first, last);
    const size_t predicted = std::ranges::count(rivals, true, &GroundAssignment::predicted);
    // What is assumed or forgotten does not combine: no plan uses a step in which it would have to.
    for (size_t next = predicted; next < rivals.size(); ++next) {
      for (const GroundAssignment& other : rivals.first(next)) {
        if (!other.predicted && other.value == rivals[next].value) continue;
        requirements.push_back(
            formulas_.Not(formulas_.And(other.condition, rivals[next].condition)));
      }
      combined_.push_back(rivals[next]);
    }
    if (predicted > 0) Combine(rivals.first(predicted));
  }
  return combined_;
}

void PostconditionGrounder::Add(const Assignment& assignment, bool predicted, Arguments& bound,
                                std::vector<FormulaId>& requirements) {
  const FormulaId condition = assignment.condition
                                  ? instantiator_.Instantiate(*assignment.condition, bound)
                                  : Formulas::kTrue;
  if (condition == Formulas::kFalse) return;
  const FormulaId decided = WhetherKnown(model_, condition);
  const FormulaId made = assignment.condition ? formulas_.And(decided, condition) : condition;
  for (const Expression& key : assignment.target.operands) {
    if (key.op == Op::kBound) continue;
    const FormulaId known = WhetherKnown(model_, instantiator_.Instantiate(key, bound));
    requirements.push_back(formulas_.Or(known, formulas_.Not(condition)));
  }
  const Variable& declared = world_.role().vocabulary.variables[assignment.target.index];
  const Expression& source = assignment.additive ? assignment.value.operands[1] : assignment.value;
  FormulaId value = instantiator_.Instantiate(source, bound);
  if (!assignment.additive) value = formulas_.Widen(declared.type, value);
  if (predicted && !declared.values.empty()) {
    const Scalar text = formulas_[value].constant;
    if (!text.known() || !declared.value_set.contains(model_.strings[text.as_int()])) {
      const FormulaId fits = instantiator_.IsAmong(value, declared.values);
      value = formulas_.If(fits, value, formulas_.Constant(declared.type, {}));
    }
  }
  instantiator_.ForEachTarget(assignment.target, bound, [&](Var variable, FormulaId meant) {
    GroundAssignment ground = {variable, made, value, assignment.additive, predicted};
    if (meant != Formulas::kTrue) {
      ground.condition = formulas_.And(made, WhetherTrue(model_, meant));
    }
    if (assignment.additive) {
      instantiator_.NoteRead(variable);
      ground.value = formulas_.Make(assignment.value.op, declared.type,
                                    {model_.variables[variable].formula, value});
    }
    if (decided != Formulas::kTrue) {
      const FormulaId moot =
          formulas_.Test(Op::kEqual, ground.value, model_.variables[variable].formula);
      requirements.push_back(
          formulas_.Make(Op::kOr, Type::kBool, {decided, formulas_.Not(meant), moot}));
    }
    written_.push_back(ground);
  });
}

void PostconditionGrounder::Combine(std::span<GroundAssignment> rivals) {
  const auto sets_a_bool = [](const GroundAssignment& one) { return one.value <= Formulas::kTrue; };
  if (rivals.size() > 1 && std::ranges::all_of(rivals, sets_a_bool)) {
    // True wins, so it goes last; and nothing before a certain assignment counts.
    std::ranges::stable_sort(rivals, {}, &GroundAssignment::value);
    const size_t first = combined_.size();
    for (const GroundAssignment& one : rivals) {
      if (one.condition == Formulas::kTrue) combined_.resize(first);
      combined_.push_back(one);
    }
    return;
  }
  const auto additive =
      std::ranges::stable_partition(rivals, [](const auto& one) { return !one.additive; });
  if (additive.size() > 1) {
    additive.front() = AddUp(additive);
    rivals = std::span(rivals.begin(), additive.begin() + 1);
  }
  combined_.push_back(rivals.size() == 1 ? rivals[0] : Reconcile(rivals));
}

GroundAssignment PostconditionGrounder::AddUp(std::span<const GroundAssignment> additive) {
  const ModelVariable& target = model_.variables[additive[0].variable];
  FormulaList terms = {target.formula};
  for (const GroundAssignment& one : additive) {
    FormulaId amount = formulas_.operands(one.value)[1];
    const Type type = formulas_[amount].type;
    if (formulas_[one.value].op == Op::kSubtract) {
      amount = formulas_.Make(Op::kNegate, type, {amount});
    }
    const FormulaId zero = formulas_.Constant(type, Scalar::Int(0).WidenedTo(type));
    terms.push_back(formulas_.If(one.condition, amount, zero));
  }
  return {additive[0].variable, AnyMade(additive), formulas_.Make(Op::kAdd, target.type, terms)};
}

GroundAssignment PostconditionGrounder::Reconcile(std::span<const GroundAssignment> rivals) {
  if (std::ranges::count(rivals, rivals[0].value, &GroundAssignment::value) == std::ssize(rivals)) {
    return {rivals[0].variable, AnyMade(rivals), rivals[0].value};
  }
  const Type type = model_.variables[rivals[0].variable].type;
  FormulaList parts;
  FormulaId value = kNone;
  if (type == Type::kBool) {
    for (const GroundAssignment& one : rivals) {
      parts.push_back(formulas_.And(one.condition, one.value));
    }
    value = formulas_.Make(Op::kOr, type, parts);
    parts.clear();
  } else {
    value = FirstMade(rivals);
  }
  for (const GroundAssignment& one : rivals) {
    const FormulaId agrees = type == Type::kBool ? WhetherKnown(model_, one.value)
                                                 : formulas_.Test(Op::kEqual, one.value, value);
    parts.push_back(formulas_.Or(agrees, formulas_.Not(one.condition)));
  }
  const FormulaId all_agree = formulas_.Make(Op::kAnd, Type::kBool, parts);
  return {rivals[0].variable, AnyMade(rivals),
          formulas_.If(all_agree, value, formulas_.Constant(type, {}))};
}

FormulaId PostconditionGrounder::AnyMade(std::span<const GroundAssignment> assignments) {
  FormulaList conditions;
  for (const GroundAssignment& one : assignments) conditions.push_back(one.condition);
  return formulas_.Make(Op::kOr, Type::kBool, conditions);
}

FormulaId PostconditionGrounder::FirstMade(std::span<const GroundAssignment> assignments) {
  if (assignments.size() == 1) return assignments[0].value;
  const size_t half = assignments.size() / 2;
  const FormulaId in_first = AnyMade(assignments.first(half));
  const FormulaId first = FirstMade(assignments.first(half));
  return formulas_.If(in_first, first, FirstMade(assignments.subspan(half)));
}

}  // namespace surefoot::search
