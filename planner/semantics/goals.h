// What a goal's `each`, `when` and `utility` mean.
//
// A goal with `each` stands for a *ground* goal for each tuple of objects, named like `ship(p1)`.
// Any other is ground as it is. Roles, instances and requests hold goals as they were declared;
// plans and runs work on ground ones.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "planner/semantics/evaluator.h"

namespace surefoot {

// A declared goal, with an object for each of its `each`.
struct BoundGoal {
  const Goal* goal = nullptr;
  Arguments objects;
};

bool AreGround(std::span<const Goal> goals);
Goal GroundGoal(const BoundGoal& bound, const World& world);
// In the order of declaration, and then of the objects.
std::vector<Goal> GroundGoals(std::span<const Goal> goals, const World& world);

// Whether `name` is the goal's own or, if it has `each`, is like those of its ground goals.
bool IsNameOf(const Goal& goal, std::string_view name);
// The ground goal of that name, unless it or one of its objects is gone.
std::optional<BoundGoal> FindGoal(std::span<const Goal> goals, std::string_view name,
                                  const World& world);

// Whether a goal's `when` lets it be pursued: true, false or unknown. An instance is `committed` to
// a goal from when it sets out for it until it holds.
inline Scalar ActivityOf(const Goal& goal, const Evaluator& now, bool committed) {
  return goal.when && !committed ? now.Evaluate(*goal.when) : Scalar::Bool(true);
}

// That of its condition, while it is active. An inactive goal counts as holding.
inline Scalar TruthOf(const Goal& goal, const Evaluator& now, bool committed) {
  const Scalar active = ActivityOf(goal, now, committed);
  if (active.is_true()) return now.Evaluate(goal.condition);
  return active.known() ? Scalar::Bool(true) : Scalar();
}

// One that is unknown counts as 0.
inline double UtilityOf(const Goal& goal, const Evaluator& now) {
  const Scalar utility = goal.utility ? now.Evaluate(*goal.utility) : Scalar();
  return utility.known() ? utility.as_number() : 0;
}

// An expression that names the object.
Expression ObjectConstant(ObjectId object, const World& world);
// Puts the `bound` objects themselves in place of the names that are bound to them.
void BindObjects(const Arguments& bound, const World& world, Expression& node);

}  // namespace surefoot
