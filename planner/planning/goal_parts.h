// The parts of a goal, and which of them a step undoes or restores.
//
// `a and b` has two parts, and `all(…)` one for each object. Any other goal is its own one part.

#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/semantics/state.h"

namespace surefoot {

// It is text, so that it can be stored, and keeps its meaning in a later version of the role.
struct GoalPart {
  std::string goal;
  std::string condition;  // Such as `up[web]`.

  auto operator<=>(const GoalPart&) const = default;
  friend size_t HeapBytesOf(const GoalPart& part) { return HeapBytes(part.goal, part.condition); }
};

inline bool IsConjunction(const Goal& goal) {
  return goal.condition.op == Op::kAnd || goal.condition.op == Op::kAll;
}

// Visits each part, with the objects that are bound in it.
using PartVisitor = absl::FunctionRef<void(const Expression&, const Arguments&)>;
void ForEachPart(const Goal& goal, const World& world, PartVisitor visit);

// The parts that `changes`, in the order of their slots, turn from true to not true.
std::vector<GoalPart> PartsUndoneBy(const Goal& goal, const State& before, const Changes& changes);

// Visits the parts of `goal` that are among `parts`.
void ForEachListedPart(const Goal& goal, std::span<const GoalPart> parts, const World& world,
                       PartVisitor visit);
// The same, but only those that do not hold in `state`.
void ForEachUndonePart(const Goal& goal, std::span<const GoalPart> undone, const State& state,
                       PartVisitor visit);

// Whether the goal does not hold, and every part of it that does not is among `undone`.
bool FailsOnlyIn(std::span<const GoalPart> undone, const Goal& goal, const State& state);

// Drops the parts whose goal holds again, and those that neither `goals` nor the role's goals have.
// A part that alone is restored stays, or a lower goal could undo it again and again. Here alone,
// the goals need not be ground.
void DropRestored(std::span<const Goal> goals, const State& state, std::vector<GoalPart>& undone);

// Whether `changes`, in the order of their slots, make one of the `undone` parts true again.
bool Restores(std::span<const Goal> goals, std::span<const GoalPart> undone, const State& state,
              const Changes& changes);

}  // namespace surefoot
