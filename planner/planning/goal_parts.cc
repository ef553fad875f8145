#include "planner/planning/goal_parts.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "planner/base/lists.h"
#include "planner/semantics/goals.h"

namespace surefoot {
namespace {

void VisitParts(const Expression& node, const World& world, Arguments& bound, PartVisitor visit) {
  if (node.op == Op::kAnd) {
    for (const Expression& operand : node.operands) VisitParts(operand, world, bound, visit);
  } else if (node.op == Op::kAll) {
    world.ForEachTuple(std::span(&node.index, 1), bound, [&] {
      VisitParts(node.operands[0], world, bound, visit);
      return true;
    });
  } else {
    visit(node, bound);
  }
}

}  // namespace

void ForEachPart(const Goal& goal, const World& world, PartVisitor visit) {
  Arguments bound;
  VisitParts(goal.condition, world, bound, visit);
}

std::vector<GoalPart> PartsUndoneBy(const Goal& goal, const State& before, const Changes& changes) {
  std::vector<GoalPart> parts;
  ForEachPart(goal, before.world(), [&](const Expression& part, const Arguments& bound) {
    if (Evaluator(before, bound).Evaluate(part).is_true() &&
        !Evaluator(before, bound, changes).Evaluate(part).is_true()) {
      parts.push_back({goal.name, before.world().Describe(part, bound)});
    }
  });
  return parts;
}

void ForEachListedPart(const Goal& goal, std::span<const GoalPart> parts, const World& world,
                       PartVisitor visit) {
  NameSet conditions;
  for (const GoalPart& part : parts) {
    if (part.goal == goal.name) conditions.insert(part.condition);
  }
  if (conditions.empty()) return;
  ForEachPart(goal, world, [&](const Expression& part, const Arguments& bound) {
    if (conditions.contains(world.Describe(part, bound))) visit(part, bound);
  });
}

void ForEachUndonePart(const Goal& goal, std::span<const GoalPart> undone, const State& state,
                       PartVisitor visit) {
  NameSet conditions;
  for (const GoalPart& part : undone) {
    if (part.goal == goal.name) conditions.insert(part.condition);
  }
  if (conditions.empty()) return;
  ForEachPart(goal, state.world(), [&](const Expression& part, const Arguments& bound) {
    if (Evaluator(state, bound).Evaluate(part).is_true()) return;
    if (conditions.contains(state.world().Describe(part, bound))) visit(part, bound);
  });
}

bool FailsOnlyIn(std::span<const GoalPart> undone, const Goal& goal, const State& state) {
  int listed = 0;
  ForEachUndonePart(goal, undone, state, [&](const Expression&, const Arguments&) { ++listed; });
  if (listed == 0) return false;
  int failing = 0;
  ForEachPart(goal, state.world(), [&](const Expression& part, const Arguments& bound) {
    if (!Evaluator(state, bound).Evaluate(part).is_true()) ++failing;
  });
  return failing == listed;
}

void DropRestored(std::span<const Goal> goals, const State& state, std::vector<GoalPart>& undone) {
  if (undone.empty()) return;
  const World& world = state.world();
  std::vector<GoalPart> left;
  // `parts` are all of one goal.
  const auto keep = [&](std::span<const GoalPart> parts, std::span<const Goal> among) {
    const std::optional<BoundGoal> found = FindGoal(among, parts[0].goal, world);
    if (!found || Evaluator(state, found->objects).Evaluate(found->goal->condition).is_true()) {
      return;
    }
    const Goal goal = GroundGoal(*found, world);
    ForEachListedPart(goal, parts, world, [&](const Expression& part, const Arguments& bound) {
      left.push_back({goal.name, world.Describe(part, bound)});
    });
  };
  std::ranges::sort(undone);
  for (std::span<const GoalPart> rest = undone; !rest.empty();) {
    const size_t count = std::ranges::equal_range(rest, rest[0].goal, {}, &GoalPart::goal).size();
    keep(rest.first(count), goals);
    if (goals.data() != world.role().goals.data()) keep(rest.first(count), world.role().goals);
    rest = rest.subspan(count);
  }
  SortUnique(left);
  undone = std::move(left);
}

bool Restores(std::span<const Goal> goals, std::span<const GoalPart> undone, const State& state,
              const Changes& changes) {
  bool restores = false;
  for (const Goal& goal : goals) {
    ForEachUndonePart(goal, undone, state, [&](const Expression& part, const Arguments& bound) {
      restores |= Evaluator(state, bound, changes).Evaluate(part).is_true();
    });
  }
  return restores;
}

}  // namespace surefoot
