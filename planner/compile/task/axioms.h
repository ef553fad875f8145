// The facts of a task that stand for axioms. They are stored, and worked out anew after each step.
//
// Each has a rule for each alternative of its definition. For an axiom that is right as it stands:
// what is true follows from the rules in some order, both in a state and in the relaxation. But a
// cycle of axioms can be false with no first reason, so the rules for negations would never fire.
//
// So the rules for `not a` need, in place of `not b`, a fact for that one use of `b`: a *link*. It
// holds if `not b` does, and also if `b` was found to be true only after `a` was. The links that
// fail then follow the proofs that hold in the state, which have no cycles. A relaxed plan for
// `not a` is one that breaks the present proof of `a`.

#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/lists.h"
#include "planner/compile/model/model.h"

namespace surefoot::search {

struct Task;
using Fact = Id<struct FactTag>;

// In the order in which the tests of one stratum are worked out.
enum class AxiomKind : uint8_t { kPositive, kLink, kNegative, kOuterUse };

// Tests of one rank are worked out together, and only after those of lower ranks.
struct AxiomRank {
  // Requires a test that has a definition.
  static AxiomRank Of(const Model& model, FormulaId test);
  auto operator<=>(const AxiomRank&) const = default;

  int stratum = 0;
  AxiomKind kind = AxiomKind::kPositive;
};

struct TaskAxioms {
  // Requires that the facts are laid out, by rank. `fact_of` has the fact of each formula.
  static TaskAxioms Index(const Task& task, const std::vector<Fact>& fact_of);

  // Brings their bits up to date with the rest of the state.
  void Derive(const Task& task, Word* state) const;

  // The facts of one rank.
  struct Layer {
    Fact first;
    Fact end;
    AxiomKind kind;
  };
  struct Dependant {
    Fact fact;
    Fact link;  // Through which it depends, if they are negations.
  };

  std::vector<Layer> layers;
  Lists<Dependant> dependants;  // By fact, from the task's first axiom: those of its own layer.
};

}  // namespace surefoot::search
