#include "planner/compile/task/task.h"

#include <algorithm>
#include <cmath>

namespace surefoot::search {
namespace {

// Whether a test holds. If it does not, `deficit` is set.
bool Measure(const Task& task, Fact test, const Word* state, double& deficit) {
  deficit = 0;
  if (const LinearTest* linear = task.linear[test]) {
    double surplus = linear->surplus.constant;
    double magnitude = std::abs(surplus);
    for (const Term& term : linear->surplus.terms) {
      const Scalar value = task.ValueOf(term.variable, state);
      if (!value.known()) return false;
      surplus += term.weight * value.as_number();
      magnitude += std::abs(term.weight * value.as_number());
    }
    // The sum may round differently from the formula, so a near thing is left to the formula.
    const bool exact = linear->exact && magnitude < 1e15;
    const double doubt = exact ? 0 : 1e-9 * magnitude;
    deficit = std::max(-surplus - doubt, 0.0);
    if (exact || std::abs(surplus) > doubt) return surplus >= 0;
  }
  return task.Evaluate(task.conditions[test], state).is_true();
}

}  // namespace

PackedState Task::Pack(const Valuation& values) const {
  PackedState packed(words);
  Word* const state = packed.data();
  const Scalar* const value_of = values.data();
  for (Fact fact(0); fact < first_axiom; ++fact) {
    const auto [variable, value] = literals[fact];
    const bool holds = variable != kNone
                           ? value_of[variable].known() && value_of[variable].is_true() == value
                           : model->Holds({&conditions[fact], 1}, values);
    state[WordOf(fact)] |= holds ? BitOf(fact) : 0;
  }
  for (Var variable : register_variables) {
    state[registers[variable].word] = ToBits(value_of[variable]);
  }
  if (has_axioms()) axioms.Derive(*this, state);
  return packed;
}

Scalar Task::ValueOf(Var variable, const Word* state) const {
  const Register& place = registers[variable];
  if (place.known != kNone && !HasBit(state, place.known)) return {};
  return FromBits(place.type, state[place.word]);
}

Scalar Task::Evaluate(FormulaId formula, const Word* state) const {
  return model->formulas.Evaluate(formula, [&](Var variable) { return ValueOf(variable, state); });
}

bool Task::Holds(Fact fact, const Word* state) const {
  if (IsStored(fact)) return HasBit(state, fact);
  if (double deficit = 0; IsTest(fact)) return Measure(*this, fact, state, deficit);
  return fact == always() || FollowsByRule(fact, state);
}

void Task::Observe(const Word* state, Observation& seen) const {
  seen.holding.assign(1, always());
  ForEachBit<Fact>(state, WordsFor(first_test), [&](Fact fact) { seen.holding.push_back(fact); });
  if (first_test < first_disjunction) seen.deficits.resize(first_disjunction);
  for (Fact test = first_test; test < first_disjunction; ++test) {
    if (Measure(*this, test, state, seen.deficits[test])) seen.holding.push_back(test);
  }
}

int Task::Applicable(const Word* state, std::vector<OperatorId>& found) const {
  found.clear();
  int work = words;
  const auto try_list = [&](int list) {
    for (const Candidate& candidate : candidates[list]) {
      if (!candidate.mask.Matches(state)) continue;
      if (!candidate.mask_is_all) {
        work += 4 * std::ssize(derived_preconditions[candidate.op]);
        if (!Applies(candidate.op, state)) continue;
      }
      found.push_back(candidate.op);
    }
    work += std::ssize(candidates[list]);
  };
  try_list(first_test);
  if (std::ssize(candidates[first_test]) < operator_count()) {
    ForEachBit<Fact>(state, WordsFor(first_test), try_list);
  }
  return work;
}

void Task::ApplySlowEffects(OperatorId op, const Word* before, Word* after) const {
  for (const SlowEffect& effect : slow_effects[op]) {
    if (effect.condition != kNone && !Satisfies(before, effect.condition)) continue;
    for (const Update& update : updates[effect.updates]) {
      after[update.word] = (after[update.word] & ~update.clear) | update.set;
    }
    if (effect.computed == kNone) continue;
    const Write& write = model->writes[effect.computed];
    after[registers[write.variable].word] = ToBits(Evaluate(write.value, before));
  }
}

}  // namespace surefoot::search
