// A role made ground, for one list of goals: every call that can matter to them, as formulas.
//
// A model holds nothing of a state but a few assumptions, so requests share it:
//  - Static slots, which no action assigns, are folded in as constants. They are the entries of
//    keyed variables, and the amounts by which numbers change (`price` in `gold -= price`).
//  - It is known which variables start unknown, and which numbers start near overflow.
//  - It is known which invariants start true. Those stay true, so their guards are simple, unless
//    they read what some action observes or forgets.
//
// Everything that could rule a step out is a precondition here: its invariants, and that its
// cost and its assigned values are usable. Conditions are in a normal form, where only truth
// matters: a list of conjuncts, each of which is a test or a kOr of further conjunctions.
// An axiom, a use of one, or the negation of either is a test that has a definition in that form.

#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "planner/base/bits.h"
#include "planner/base/lists.h"
#include "planner/compile/model/formula.h"
#include "planner/compile/model/linear.h"
#include "planner/semantics/state.h"

namespace surefoot::search {

using CallId = Id<struct CallTag>;    // A position in Model::calls.
using WriteId = Id<struct WriteTag>;  // A position in Model::writes.

// The value of each variable of a model.
using Valuation = absl::InlinedVector<Scalar, 32>;

// How far a value is from the ordinary, on which the model's shortcuts rest.
enum class ValueKind : uint8_t { kOrdinary, kUnknown, kHuge };
ValueKind KindOfValue(const Value& value);

struct ModelVariable {
  Slot slot = 0;
  Type type = Type::kBool;
  ValueKind start = ValueKind::kOrdinary;
  // A number that starts moderate, and is only ever set to moderate constants or changed by
  // them. It cannot overflow, and each step moves it in a direction that is known beforehand.
  bool tame = false;
  bool rises = false;  // Tame, and some call adds to it.
  bool falls = false;  // Tame, and some call takes from it.
  FormulaId formula = kNone;
  FormulaId known = Formulas::kTrue;  // The test of whether it is known.
};

// `variable = value`, which any number of calls may share.
struct Write {
  Var variable = kNone;
  FormulaId value = kNone;
  std::optional<double> increment;  // What it adds, if the variable is tame.
};

// Of a call's effects on one variable, the last that applies wins.
struct Effect {
  WriteId write = kNone;
  FormulaId condition = Formulas::kTrue;
  bool predicted = true;  // If not, it is assumed or forgotten, and no guard sees it.
};

// A call with more effects than this has them in the order of their variables.
inline constexpr size_t kMostUnsortedEffects = 16;

// A part of the role, with the objects that are bound around it.
struct GroundExpression {
  const Expression* expression = nullptr;
  Arguments bound;
};

// The variables that a call uses, each as the bit of its number modulo 64.
struct Footprint {
  Word assigned = 0;
  Word touched = 0;  // Read or assigned.
};

struct Model {
  // Whether the model's assumptions hold in `state`. If so, `values` is filled from it.
  bool Read(const State& state, Valuation& values) const;

  bool Holds(std::span<const FormulaId> conditions, const Valuation& values) const;
  // Makes a call whose preconditions hold.
  void Apply(CallId call, Valuation& values) const;

  // What a step's place in a plan depends on: its precondition, postcondition and cost, as
  // written, and the invariants that it could break.
  template <typename Visit>
  void ForEachRead(CallId call, Visit visit) const {
    for (Var variable : reads[call]) visit(variable);
    for (int invariant : invariants[call]) {
      for (Var variable : invariant_reads[invariant]) visit(variable);
    }
  }

  // A few of the call's effects, among which are all those on the variable.
  std::span<const Effect> EffectsAround(CallId call, Var variable) const;

  // Null unless the test is an inequality that is linear in tame variables.
  const LinearTest* AsLinear(FormulaId test) const {
    const auto found = linear_tests.find(test);
    return found == linear_tests.end() ? nullptr : &found->second;
  }

  // What a walk through the formula takes beyond the usual charge. A few derived facts that read
  // each other can make one very large.
  int64_t ExtraWork(FormulaId id) const {
    constexpr int64_t kUsualSize = 1000;
    return has_derived_facts ? std::max<int64_t>(formulas[id].tree_size - kUsualSize, 0) : 0;
  }

  // kNone unless the test is of an axiom.
  FormulaId DefinitionOf(FormulaId test) const {
    if (!formulas[test].reads_axioms) return kNone;
    const auto found = definitions.find(test);
    return found == definitions.end() ? kNone : found->second;
  }

  // The constant, if the test is like `at == hall` and nothing counts with the variable. No write
  // of another constant helps such a test. Otherwise kNone.
  FormulaId OnlyValueFor(FormulaId test) const;
  // kNone if no call makes that write.
  WriteId FindWrite(Var variable, FormulaId value) const {
    const auto found = write_ids.find({variable, value});
    return found == write_ids.end() ? kNone : found->second;
  }

  // Whether the write leaves its variable unknown.
  bool Forgets(WriteId write) const {
    const Formula& value = formulas[writes[write].value];
    return value.op == Op::kConstant && !value.constant.known();
  }
  // The test's truth after the write, if that alone settles it.
  std::optional<bool> TruthAfter(WriteId write, FormulaId test) const;
  // Whether the write, which must be to a variable of the test, may bring it nearer to true.
  bool Helps(WriteId write, FormulaId test) const;
  // Whether it may take it further from true.
  bool Hinders(WriteId write, FormulaId test) const;

  // The value that a scalar stands for. Requires a string to be one that the model names.
  Value ToValue(Type type, Scalar scalar) const;

  Formulas formulas;
  std::vector<ModelVariable> variables;
  std::vector<std::pair<Slot, Value>> static_slots;
  // Variables whose entries are false, apart from this many that are among the static slots.
  absl::flat_hash_map<VariableId, size_t> sparse_statics;
  std::vector<std::pair<FormulaId, bool>> invariants_at_start;  // Whether each is true.
  std::vector<std::string> strings;
  absl::flat_hash_map<std::string, int> string_ids;
  absl::flat_hash_map<FormulaId, LinearTest> linear_tests;
  // Where they are recursive, axioms have the least solution, and their negations the greatest.
  absl::flat_hash_map<FormulaId, FormulaId> definitions;
  absl::flat_hash_map<FormulaId, GroundExpression> labels;  // Of sums, and of derived numbers.
  bool has_derived_facts = false;

  // By call, in the order of declaration.
  std::vector<Call> calls;
  Lists<FormulaId> preconditions;
  Lists<Effect> effects;
  std::vector<FormulaId> costs;
  Lists<Var> reads;
  Lists<Var> assigns;
  Lists<int> invariants;
  std::vector<Footprint> footprints;
  // The invariant, if any, from which a call's precondition comes.
  absl::flat_hash_map<std::pair<CallId, FormulaId>, int> guards;

  std::vector<Write> writes;
  absl::flat_hash_map<std::pair<Var, FormulaId>, WriteId> write_ids;  // By variable and value.
  Lists<WriteId> writes_to;                                           // By variable.
  Lists<CallId> writers;                                              // By write.

  Lists<FormulaId> goals;
  Lists<Var> goal_reads;
  std::vector<GroundExpression> ground_invariants;  // Those parts that count as their own, too.
  Lists<Var> invariant_reads;
};

size_t HeapBytesOf(const Model& model);

}  // namespace surefoot::search
