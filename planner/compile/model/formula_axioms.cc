// The part of the pool that keeps and evaluates axioms.

#include <utility>
#include <vector>

#include "planner/base/agenda.h"
#include "planner/compile/model/formula.h"

namespace surefoot::search {

FormulaId Formulas::AddAxiom(DerivedEntry entry) {
  const FormulaId axiom = Add({.op = kAxiom, .reads_axioms = true, .in_recursion = true}, {});
  axioms_.emplace(axiom, Axiom{std::move(entry)});
  return axiom;
}

FormulaId Formulas::InnerUse(FormulaId axiom) { return Add({.op = Op::kDerived}, {&axiom, 1}); }

const Axiom& Formulas::AxiomOf(FormulaId id) const {
  return axioms_.at(nodes_[id].op == kAxiom ? id : operands_[id][0]);
}

void Formulas::CollectAxioms(FormulaId id, FormulaList& axioms) const {
  if (!nodes_[id].in_recursion) return;
  if (nodes_[id].op == kAxiom) return axioms.push_back(id);
  for (const FormulaId operand : operands_[id]) CollectAxioms(operand, axioms);
}

void Formulas::Define(FormulaId axiom, FormulaId definition, bool may_be_unknown) {
  Axiom& defined = axioms_.at(axiom);
  defined.definition = definition;
  defined.may_be_unknown = may_be_unknown;
  CollectAxioms(definition, defined.used);
}

FormulaId Formulas::OuterUse(FormulaId axiom) {
  Axiom& wanted = axioms_.at(axiom);
  if (wanted.outer_use != kNone) return wanted.outer_use;
  std::vector<Var> read;
  Agenda<FormulaId> agenda;
  agenda.Add(axiom);
  while (const std::optional<FormulaId> next = agenda.Next()) {
    const Axiom& one = axioms_.at(*next);
    const bool is_summed_up = one.outer_use != kNone;
    const std::span<const Var> own = variables(is_summed_up ? one.outer_use : one.definition);
    read.insert(read.end(), own.begin(), own.end());
    wanted.may_be_unknown |= one.may_be_unknown;
    if (is_summed_up) continue;
    for (const FormulaId used : one.used) agenda.Add(used);
  }
  SortUnique(read);
  if (read.empty()) {
    const Scalar value = Evaluate(axiom, [](Var) { return Scalar(); });
    return wanted.outer_use = Constant(Type::kBool, value);
  }
  // The variables stand in for the size of the definitions that an evaluation goes through.
  nodes_.push_back({.op = Op::kDerived, .reads_axioms = true, .tree_size = 1 + std::ssize(read)});
  variables_.Append(read);
  return wanted.outer_use = FormulaId(operands_.Append({&axiom, 1}));
}

Scalar Formulas::EvaluateWithAxioms(FormulaId id, Reader read) const {
  AxiomValues axioms;
  return EvaluateOperator(id, read, &axioms);
}

Scalar Formulas::EvaluateAxiom(FormulaId axiom, Reader read, AxiomValues& axioms) const {
  const Axiom& wanted = axioms_.at(axiom);
  if (wanted.outer_use != kNone && IsConstant(wanted.outer_use)) {
    return nodes_[wanted.outer_use].constant;
  }
  return axioms.Get(axiom, wanted.entry.fact->stratum, [&](FormulaId one) {
    return EvaluatePart(axioms_.at(one).definition, read, &axioms);
  });
}

}  // namespace surefoot::search
