// What a search works on: the part of a model that matters to one set of goals, in integers.
//
// A state is a few words. First come the stored facts, one bit for each test of a variable that
// is only ever set to constants: `health <= 50` is a bit, and `health = 100` clears it. Then
// comes a register for each variable whose very value matters. Tests of registers, and
// disjunctions, are derived facts, which are computed when asked for. The last of the stored facts
// may be axioms.
//
// A rule says that some facts together lead to others. Operator n has rule n. The goal has the
// next, and the rest belong to conditional effects and to the alternatives of disjunctions and
// axioms. Read with nothing ever undone, the rules are the relaxation that every heuristic
// explores.

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "planner/base/lists.h"
#include "planner/compile/model/model.h"
#include "planner/compile/task/axioms.h"
#include "planner/compile/task/word_task.h"

namespace surefoot::search {

using RuleId = Id<struct RuleTag>;
using OperatorId = Id<struct OperatorTag>;
using Steps = absl::InlinedVector<OperatorId, 16>;
using PackedState = absl::InlinedVector<Word, 4>;

// Bits that must all be set.
struct Mask {
  bool Matches(const Word* state) const { return (~state[word] & bits) == 0; }

  Word bits = 0;
  int word = 0;
};

struct Update {
  int word = 0;
  Word clear = 0;
  Word set = 0;
};

// An effect that is conditional, or computed, or to a variable with very many facts.
struct SlowEffect {
  RuleId condition = kNone;
  int updates = kNone;       // A list in Task::updates.
  WriteId computed = kNone;  // A write to a register.
};

// A test that a bool has a value, which is so common that it is not left to its formula.
struct Literal {
  Var variable = kNone;  // kNone for any other test.
  bool value = false;
};

struct Register {
  int word = kNone;
  Fact known = kNone;  // If the variable may be unknown.
  Type type = Type::kInt;
};

// Progress toward a linear test: each use of a rule adds `amount` to the test's surplus.
struct Push {
  Fact fact = kNone;
  double amount = 0;
};

struct Achiever {
  RuleId rule = kNone;
  double amount = 0;  // That of a push, or 0 if one use may do.
};

// An operator, as filed under one of its preconditions.
struct Candidate {
  Mask mask;
  OperatorId op = kNone;
  bool mask_is_all = false;
};

// The facts that hold in a state, and how far each linear test that fails is from holding.
struct Observation {
  std::vector<Fact> holding;
  std::vector<double> deficits;  // By fact. Never too high.
};

struct Task {
  int operator_count() const { return static_cast<int>(calls.size()); }
  int rule_count() const { return preconditions.size(); }
  int fact_count() const { return static_cast<int>(conditions.size()); }
  static RuleId RuleOf(OperatorId op) { return RuleId(static_cast<int>(op)); }
  bool IsOperatorsOwn(RuleId rule) const { return rule < operator_count(); }
  RuleId goal_rule() const { return RuleId(operator_count()); }
  // The owner of the other rules. It comes after the last operator, so tables can have a row for
  // it.
  OperatorId no_operator() const { return OperatorId(operator_count()); }
  // The last two facts: one that always holds, and one that only the goal's rule leads to.
  Fact always() const { return Fact(fact_count() - 2); }
  Fact goal() const { return Fact(fact_count() - 1); }
  bool IsStored(Fact fact) const { return fact < first_test; }
  bool IsAxiom(Fact fact) const { return fact >= first_axiom && fact < first_test; }
  bool IsTest(Fact fact) const { return fact >= first_test && fact < first_disjunction; }
  bool IsDisjunction(Fact fact) const { return fact >= first_disjunction && fact < always(); }
  bool Tracks(Var variable) const {
    return registers[variable].word != kNone || !facts_of[variable].empty();
  }
  bool has_axioms() const { return first_axiom < first_test; }
  bool has_registers() const { return !register_variables.empty(); }

  PackedState Pack(const Valuation& values) const;
  Scalar ValueOf(Var variable, const Word* state) const;
  bool Holds(Fact fact, const Word* state) const;
  void Observe(const Word* state, Observation& seen) const;

  bool Satisfies(const Word* state, RuleId rule) const {
    for (const Mask& mask : masks[rule]) {
      if (!mask.Matches(state)) return false;
    }
    for (Fact fact : derived_preconditions[rule]) {
      if (!Holds(fact, state)) return false;
    }
    return true;
  }
  // For a disjunction or an axiom: whether one of its rules is satisfied.
  bool FollowsByRule(Fact fact, const Word* state) const {
    return std::ranges::any_of(achievers[fact],
                               [&](const Achiever& way) { return Satisfies(state, way.rule); });
  }
  bool Applies(OperatorId op, const Word* state) const { return Satisfies(state, RuleOf(op)); }
  bool IsGoal(const Word* state) const { return Satisfies(state, goal_rule()); }

  // Replaces `found` with the operators that apply. Returns the work that it took.
  int Applicable(const Word* state, std::vector<OperatorId>& found) const;

  // `after` must not overlap `before`.
  void Apply(OperatorId op, const Word* before, Word* after) const {
    after[0] = before[0];
    for (int word = 1; word < words; ++word) after[word] = before[word];
    for (const Update& update : updates[op]) {
      after[update.word] = (after[update.word] & ~update.clear) | update.set;
    }
    if (!slow_effects[op].empty()) ApplySlowEffects(op, before, after);
    if (has_axioms()) axioms.Derive(*this, after);
  }
  void ApplySlowEffects(OperatorId op, const Word* before, Word* after) const;

  double Cost(OperatorId op, const Word* state) const {
    return fixed_costs[op] ? *fixed_costs[op]
                           : Evaluate(model->costs[calls[op]], state).as_number();
  }
  Scalar Evaluate(FormulaId formula, const Word* state) const;

  const Model* model = nullptr;

  // States.
  int words = 1;
  std::vector<Register> registers;  // By variable.
  std::vector<Var> register_variables;

  // Facts: the stored ones, then tests, then disjunctions.
  std::vector<FormulaId> conditions;
  std::vector<const LinearTest*> linear;  // Null unless a linear test.
  std::vector<Literal> literals;          // By stored fact, up to the axioms.
  Fact first_axiom{0};
  Fact first_test{0};
  Fact first_disjunction{0};
  Lists<Fact> facts_of;  // By variable: the stored facts and tests that read it.
  TaskAxioms axioms;

  // Operators.
  std::vector<CallId> calls;
  std::vector<std::optional<double>> fixed_costs;  // Absent where the cost depends on the state.
  Lists<Update> updates;
  Lists<SlowEffect> slow_effects;
  Lists<Candidate> candidates;  // By stored fact. One more list is tried in every state.

  // Rules.
  std::vector<OperatorId> owners;     // no_operator() for the goal, disjunctions and axioms.
  Lists<Fact> preconditions;          // Never empty.
  Lists<Mask> masks;                  // The stored ones among them,
  Lists<Fact> derived_preconditions;  // and the others.
  Lists<Fact> adds;
  Lists<Push> pushes;
  Lists<WriteId> register_writes;
  Lists<RuleId> triggers;     // By fact: the rules that need it.
  Lists<Achiever> achievers;  // By fact.
  // The work of one pass over the relaxation.
  int relaxation_size = 0;
  // What axioms, and very large formulas, add to the work of a step.
  int64_t extra_step_work = 0;

  std::unique_ptr<const WordTask> as_words;  // Null unless the task is small and plain enough.
};

size_t HeapBytesOf(const Task& task);

}  // namespace surefoot::search
