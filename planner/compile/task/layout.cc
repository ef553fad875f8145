#include "planner/compile/task/layout.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace surefoot::search {
namespace {

enum class FactKind : uint8_t { kStored, kAxiom, kTest, kDisjunction };

FactKind KindOf(const Model& model, const Relevance& relevance, FormulaId condition) {
  if (model.formulas[condition].op == Op::kOr) return FactKind::kDisjunction;
  if (model.DefinitionOf(condition) != kNone) return FactKind::kAxiom;
  for (Var variable : model.formulas.variables(condition)) {
    if (condition == model.variables[variable].known) break;
    if (relevance.tracking[variable] == Tracking::kValue) return FactKind::kTest;
  }
  return FactKind::kStored;
}

void NumberFacts(const Model& model, const Relevance& relevance, Task& task) {
  std::vector<std::tuple<FactKind, AxiomRank, FormulaId>> order;
  order.reserve(relevance.conditions.size());
  for (FormulaId condition : relevance.conditions) {
    const FactKind kind = KindOf(model, relevance, condition);
    order.emplace_back(
        kind, kind == FactKind::kAxiom ? AxiomRank::Of(model, condition) : AxiomRank(), condition);
  }
  std::ranges::sort(order);
  std::vector<std::pair<int, Fact>> readers;
  for (const auto& [kind, rank, condition] : order) {
    if (kind == FactKind::kStored || kind == FactKind::kTest) {
      for (Var variable : model.formulas.variables(condition)) {
        readers.emplace_back(variable, task.fact_count());
      }
    }
    if (kind == FactKind::kStored) {
      const bool negated = model.formulas[condition].op == Op::kNot;
      const FormulaId atom = negated ? model.formulas.operands(condition)[0] : condition;
      task.literals.push_back({model.formulas[atom].variable, !negated});
    }
    if (kind < FactKind::kAxiom) ++task.first_axiom;
    if (kind < FactKind::kTest) ++task.first_test;
    if (kind < FactKind::kDisjunction) ++task.first_disjunction;
    task.conditions.push_back(condition);
    task.linear.push_back(kind == FactKind::kTest ? model.AsLinear(condition) : nullptr);
  }
  task.conditions.resize(order.size() + 2, Formulas::kTrue);
  task.linear.resize(order.size() + 2);
  task.facts_of = Lists<Fact>::Grouped(std::ssize(model.variables), readers);
}

}  // namespace

std::vector<Fact> LayOutTask(const Model& model, const Relevance& relevance, Task& task) {
  task.model = &model;
  NumberFacts(model, relevance, task);
  std::vector<Fact> fact_of(model.formulas.size(), kNone);
  for (Fact fact(0); fact < task.always(); ++fact) fact_of[task.conditions[fact]] = fact;
  if (task.has_axioms()) task.axioms = TaskAxioms::Index(task, fact_of);

  int words = WordsFor(task.first_test);
  task.registers.resize(model.variables.size());
  for (Var id(0); id < std::ssize(model.variables); ++id) {
    if (relevance.tracking[id] != Tracking::kValue) continue;
    const ModelVariable& variable = model.variables[id];
    task.register_variables.push_back(id);
    task.registers[id] = {
        .word = words++,
        .known = fact_of[variable.known],
        .type = variable.type,
    };
  }
  task.words = std::max(words, 1);
  return fact_of;
}

}  // namespace surefoot::search
