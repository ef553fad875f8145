#include "planner/compile/task/axioms.h"

#include <algorithm>
#include <utility>

#include "planner/compile/task/task.h"

namespace surefoot::search {
namespace {

// Visits the tests of a definition that are of its own stratum.
template <typename Visit>
void ForEachRecursiveTest(const Formulas& formulas, FormulaId part, const Visit& visit) {
  if (!formulas[part].in_recursion) return;
  if (formulas[part].op != Op::kAnd && formulas[part].op != Op::kOr) return visit(part);
  for (const FormulaId operand : formulas.operands(part)) {
    ForEachRecursiveTest(formulas, operand, visit);
  }
}

void SetFact(Word* state, Fact fact, bool holds) {
  state[WordOf(fact)] = (state[WordOf(fact)] & ~BitOf(fact)) | (holds ? BitOf(fact) : 0);
}

// Each fact starts at `initial`, and turns once its rules disagree.
void SolveLayer(const Task& task, const TaskAxioms::Layer& layer, bool initial, Word* state) {
  absl::InlinedVector<Fact, 64> pending;
  for (Fact next = layer.first; next < layer.end; ++next) {
    for (pending.push_back(next); !pending.empty();) {
      const Fact fact = pending.back();
      pending.pop_back();
      if (HasBit(state, fact) != initial || task.FollowsByRule(fact, state) == initial) continue;
      SetFact(state, fact, !initial);
      for (const auto [dependant, link] : task.axioms.dependants[fact - task.first_axiom]) {
        if (HasBit(state, dependant) != initial) continue;
        if (link != kNone) SetFact(state, link, false);
        if (dependant < next) pending.push_back(dependant);
      }
    }
  }
}

}  // namespace

AxiomRank AxiomRank::Of(const Model& model, FormulaId test) {
  const Formulas& formulas = model.formulas;
  const bool negated = formulas[test].op == Op::kNot;
  const FormulaId atom = negated ? formulas.operands(test)[0] : test;
  const int stratum = formulas.AxiomOf(atom).entry.fact->stratum;
  if (!formulas[atom].in_recursion) return {stratum, AxiomKind::kOuterUse};
  if (formulas[atom].op != kAxiom) return {stratum, AxiomKind::kLink};
  return {stratum, negated ? AxiomKind::kNegative : AxiomKind::kPositive};
}

TaskAxioms TaskAxioms::Index(const Task& task, const std::vector<Fact>& fact_of) {
  const Model& model = *task.model;
  TaskAxioms axioms;
  std::vector<std::pair<int, Dependant>> dependants;
  AxiomRank last;
  for (Fact fact = task.first_axiom; fact < task.first_test; ++fact) {
    const AxiomRank rank = AxiomRank::Of(model, task.conditions[fact]);
    if (axioms.layers.empty() || rank != last) axioms.layers.push_back({fact, fact, rank.kind});
    last = rank;
    ++axioms.layers.back().end;
    if (rank.kind == AxiomKind::kLink || rank.kind == AxiomKind::kOuterUse) continue;
    ForEachRecursiveTest(
        model.formulas, model.DefinitionOf(task.conditions[fact]), [&](FormulaId test) {
          const bool is_link = rank.kind == AxiomKind::kNegative;
          const Fact source = fact_of[is_link ? model.DefinitionOf(test) : test];
          dependants.emplace_back(source - task.first_axiom,
                                  Dependant{fact, is_link ? fact_of[test] : Fact()});
        });
  }
  axioms.dependants = Lists<Dependant>::Grouped(task.first_test - task.first_axiom, dependants);
  return axioms;
}

void TaskAxioms::Derive(const Task& task, Word* state) const {
  for (const Layer& layer : layers) {
    const bool initial = layer.kind == AxiomKind::kLink || layer.kind == AxiomKind::kNegative;
    for (Fact fact = layer.first; fact < layer.end; ++fact) SetFact(state, fact, initial);
    if (layer.kind != AxiomKind::kLink) SolveLayer(task, layer, initial, state);
  }
}

}  // namespace surefoot::search
