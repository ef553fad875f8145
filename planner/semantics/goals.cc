#include "planner/semantics/goals.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"

namespace surefoot {
namespace {

// `list` is like `p1, north`. No object's name has a comma.
std::optional<Arguments> FindListedObjects(std::string_view list, const Goal& goal,
                                           const World& world) {
  constexpr std::string_view kSeparator = ", ";
  Arguments objects;
  for (const Parameter& parameter : goal.each) {
    const size_t end = &parameter == &goal.each.back() ? list.size() : list.find(kSeparator);
    if (end == std::string_view::npos) return std::nullopt;
    const ObjectId object = world.objects().Find(list.substr(0, end));
    if (object == kNoObject || !world.objects().Has(parameter.type, object)) return std::nullopt;
    objects.push_back(object);
    list.remove_prefix(std::min(end + kSeparator.size(), list.size()));
  }
  return objects;
}

}  // namespace

bool AreGround(std::span<const Goal> goals) {
  return std::ranges::all_of(goals, [](const Goal& goal) { return goal.each.empty(); });
}

Goal GroundGoal(const BoundGoal& bound, const World& world) {
  const Goal& declared = *bound.goal;
  if (declared.each.empty()) return declared;
  Goal goal = {.name = declared.name,
               .priority = declared.priority,
               .condition = declared.condition,
               .when = declared.when,
               .utility = declared.utility,
               .position = declared.position,
               .objects = bound.objects};
  for (size_t i = 0; i < bound.objects.size(); ++i) {
    absl::StrAppend(&goal.name, i == 0 ? "(" : ", ", world.ObjectName(bound.objects[i]));
  }
  goal.name += ')';
  BindObjects(bound.objects, world, goal.condition);
  if (goal.when) BindObjects(bound.objects, world, *goal.when);
  if (goal.utility) BindObjects(bound.objects, world, *goal.utility);
  return goal;
}

std::vector<Goal> GroundGoals(std::span<const Goal> goals, const World& world) {
  std::vector<Goal> ground;
  for (const Goal& goal : goals) {
    std::vector<ObjectTypeId> types(goal.each.size());
    std::ranges::transform(goal.each, types.begin(), &Parameter::type);
    BoundGoal bound = {&goal};
    world.ForEachTuple(types, bound.objects, [&] {
      ground.push_back(GroundGoal(bound, world));
      return true;
    });
  }
  return ground;
}

bool IsNameOf(const Goal& goal, std::string_view name) {
  if (goal.each.empty()) return name == goal.name;
  return name.starts_with(goal.name) && name.substr(goal.name.size()).starts_with('(') &&
         name.ends_with(')');
}

std::optional<BoundGoal> FindGoal(std::span<const Goal> goals, std::string_view name,
                                  const World& world) {
  const auto goal = std::ranges::find_if(goals, [&](auto& one) { return IsNameOf(one, name); });
  if (goal == goals.end()) return std::nullopt;
  if (goal->each.empty()) return BoundGoal{&*goal};
  name.remove_prefix(goal->name.size() + 1);
  name.remove_suffix(1);
  const std::optional<Arguments> objects = FindListedObjects(name, *goal, world);
  if (!objects) return std::nullopt;
  return BoundGoal{&*goal, *objects};
}

Expression ObjectConstant(ObjectId object, const World& world) {
  return {.type = Type::kString,
          .constant = Value::String(world.ObjectName(object)),
          .object_type = world.objects().TypeOf(object)};
}

void BindObjects(const Arguments& bound, const World& world, Expression& node) {
  for (Expression& operand : node.operands) BindObjects(bound, world, operand);
  if (node.op != Op::kBound) return;
  if (node.index < std::ssize(bound)) {
    node = ObjectConstant(bound[node.index], world);
  } else {
    node.index -= static_cast<int>(bound.size());
  }
}

}  // namespace surefoot
