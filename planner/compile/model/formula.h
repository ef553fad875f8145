// Ground expressions: no parameters, quantifiers, keys or strings are left in them.
//
// Formulas live in a pool, where equal formulas have one id, and are folded as they are made.
// They mean what planner/semantics/evaluate.h says that expressions mean, unknowns included.
//
// A derived fact is written out where it is read, unless it is recursive. Then each of its entries
// is an *axiom*: a kAxiom formula that has a definition. Other formulas read it through a kDerived
// one, a *use*, whose operand it is. Each use within the definitions of its own stratum is a
// formula of its own, and lists no variables. The one use outside them lists all that the axiom
// depends on.

#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "planner/base/lists.h"
#include "planner/expressions/scalar.h"
#include "planner/semantics/derived_entry.h"
#include "planner/semantics/least_fixpoint.h"

namespace surefoot::search {

using FormulaId = Id<struct FormulaTag>;
using Var = Id<struct VarTag>;  // A slot that a model uses, by its position in the model.
using FormulaList = absl::InlinedVector<FormulaId, 4>;

// In a formula a string is an int that stands for it, which `string_id` gives.
template <typename StringId>
Scalar ToScalar(const Value& value, StringId string_id) {
  const Scalar scalar = Scalar::Of(value);
  return scalar.is(Type::kString) ? Scalar::Int(string_id(value.as_string())) : scalar;
}

// A value as one word. Equal values of one type have equal words.
inline uint64_t ToBits(Scalar value) {
  return value.is(Type::kDouble) ? std::bit_cast<uint64_t>(value.as_number()) : value.as_int();
}
inline Scalar FromBits(Type type, uint64_t bits) {
  if (type == Type::kDouble) return Scalar::Double(std::bit_cast<double>(bits));
  return type == Type::kBool ? Scalar::Bool(bits != 0) : Scalar::Int(static_cast<int64_t>(bits));
}

// Operators that the language lacks.
inline constexpr Op kFurther{UINT8_MAX};  // MovesFurther, for `<`, on four operands.
inline constexpr Op kAxiom{UINT8_MAX - 1};

inline bool IsUpperBound(Op op) { return op == Op::kLess || op == Op::kLessEqual; }
inline bool IsStrict(Op op) { return op == Op::kLess || op == Op::kGreater; }

struct Formula {
  Op op = Op::kConstant;
  Type type = Type::kBool;
  bool reads_axioms = false;
  bool in_recursion = false;  // It is an axiom, or has a use that lies within the axiom's stratum.
  Var variable = kNone;       // For kVariable.
  int64_t tree_size = 1;      // Counting shared parts each time, as evaluation meets them.
  Scalar constant;            // For kConstant.
};

struct Axiom {
  DerivedEntry entry;
  FormulaId definition = kNone;
  FormulaList used;  // The axioms of its stratum that the definition reads.
  FormulaId outer_use = kNone;
  // Of its definition; and once it has an outer use, of all those that it depends on.
  bool may_be_unknown = false;
};

class Formulas {
 public:
  static constexpr FormulaId kFalse{0};
  static constexpr FormulaId kTrue{1};

  Formulas();

  FormulaId Constant(Type type, Scalar value);
  // Makes a new formula each time, so call it once for each variable.
  FormulaId Variable(Type type, Var variable);
  // kAdd, kMin and kMax take any number of operands. There is no kIn.
  FormulaId Make(Op op, Type type, std::span<const FormulaId> operands);
  FormulaId Make(Op op, Type type, std::initializer_list<FormulaId> operands) {
    return Make(op, type, std::span(operands.begin(), operands.size()));
  }
  FormulaId Widen(Type type, FormulaId operand);
  FormulaId If(FormulaId condition, FormulaId then, FormulaId otherwise) {
    return Make(Op::kConditional, nodes_[then].type, {condition, then, otherwise});
  }
  FormulaId Test(Op op, FormulaId a, FormulaId b) { return Make(op, Type::kBool, {a, b}); }
  FormulaId Not(FormulaId operand) { return Make(Op::kNot, Type::kBool, {operand}); }
  FormulaId And(FormulaId a, FormulaId b) { return Make(Op::kAnd, Type::kBool, {a, b}); }
  FormulaId Or(FormulaId a, FormulaId b) { return Make(Op::kOr, Type::kBool, {a, b}); }

  // In formula_axioms.cc.
  FormulaId AddAxiom(DerivedEntry entry);
  FormulaId InnerUse(FormulaId axiom);
  // `may_be_unknown` takes the inner uses to be known.
  void Define(FormulaId axiom, FormulaId definition, bool may_be_unknown);
  // Requires that all that the axiom depends on are defined. A constant if they read no variable.
  FormulaId OuterUse(FormulaId axiom);
  bool has_axioms() const { return !axioms_.empty(); }
  // For an axiom or a use of it. Adding an axiom invalidates the result.
  const Axiom& AxiomOf(FormulaId id) const;

  // Frees what only the making of formulas needs.
  void Freeze() { ids_ = {}; }

  int size() const { return static_cast<int>(nodes_.size()); }
  // Whether a formula was refused, for sharing so much that evaluating it would take ages.
  // The pool is then of no use.
  bool overgrown() const { return overgrown_; }
  // A measure of the memory in use.
  int64_t weight() const {
    return 16LL * size() + operands_.item_count() + variables_.item_count();
  }
  // Making a formula invalidates what these three returned.
  const Formula& operator[](FormulaId id) const { return nodes_[id]; }
  std::span<const FormulaId> operands(FormulaId id) const { return operands_[id]; }
  // The variables that it reads, in ascending order.
  std::span<const Var> variables(FormulaId id) const { return variables_[id]; }

  FormulaList CopyOperands(FormulaId id) const {
    return {operands(id).begin(), operands(id).end()};
  }
  bool IsConstant(FormulaId id) const { return nodes_[id].op == Op::kConstant; }
  // The operands of an `op`, which is kAnd or kOr; or else the formula itself, unless it is
  // the constant that `op` ignores.
  FormulaList Split(Op op, FormulaId id) const;

  // `read` gives the value of a variable.
  template <typename Read>
  Scalar Evaluate(FormulaId id, const Read& read) const {
    const Formula& node = nodes_[id];
    if (node.op == Op::kConstant) return node.constant;
    return node.op == Op::kVariable ? read(node.variable) : EvaluateOperator(id, read, nullptr);
  }

  friend size_t HeapBytesOf(const Formulas& pool);

 private:
  using Reader = absl::FunctionRef<Scalar(Var)>;
  using AxiomValues = LeastFixpoint<FormulaId>;

  // `axioms` are those that this evaluation has worked out, or null if it has met none.
  Scalar EvaluatePart(FormulaId id, Reader read, AxiomValues* axioms) const {
    const Formula& node = nodes_[id];
    if (node.op == Op::kConstant) return node.constant;
    return node.op == Op::kVariable ? read(node.variable) : EvaluateOperator(id, read, axioms);
  }
  Scalar EvaluateOperator(FormulaId id, Reader read, AxiomValues* axioms) const;
  Scalar EvaluateWithAxioms(FormulaId id, Reader read) const;
  Scalar EvaluateAxiom(FormulaId axiom, Reader read, AxiomValues& axioms) const;
  void CollectAxioms(FormulaId id, FormulaList& axioms) const;
  FormulaId MakeConnective(Op op, std::span<const FormulaId> operands);
  FormulaId Intern(const Formula& node, std::span<const FormulaId> operands);
  FormulaId Add(const Formula& node, std::span<const FormulaId> operands);

  bool overgrown_ = false;
  std::vector<Formula> nodes_;
  Lists<FormulaId> operands_;
  Lists<Var> variables_;
  absl::flat_hash_map<std::tuple<int, uint64_t, FormulaList>, FormulaId> ids_;
  absl::flat_hash_map<FormulaId, Axiom> axioms_;
};

}  // namespace surefoot::search
