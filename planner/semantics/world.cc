#include "planner/semantics/world.h"

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/expressions/printer.h"
#include "planner/expressions/spelling.h"
#include "planner/roles/work.h"

namespace surefoot {

absl::StatusOr<std::shared_ptr<const World>> World::Create(std::shared_ptr<const Role> role,
                                                           const ObjectsByType& added) {
  return std::make_shared<const World>(std::move(role))->WithObjects(added);
}

absl::StatusOr<std::shared_ptr<const World>> World::WithObjects(const ObjectsByType& added) const {
  if (added.empty()) return shared_from_this();
  auto world = std::make_shared<World>(role_);
  SUREFOOT_ASSIGN_OR_RETURN(world->objects_, objects_.With(added, role_->vocabulary));
  if (world->objects_.added_count() == objects_.added_count()) return shared_from_this();
  SUREFOOT_TRY(role_->slots.MakeRoom(role_->vocabulary, world->objects_));
  SUREFOOT_ASSIGN_OR_RETURN(world->evaluation_work_, CheckWork(*role_, world->objects_));
  return world;
}

std::shared_ptr<const World> World::WithoutObjects(std::span<const ObjectId> removed) const {
  auto world = std::make_shared<World>(role_);
  world->objects_ = objects_.Without(removed);
  world->evaluation_work_ = CheckWork(*role_, world->objects_).value_or(evaluation_work_);
  return world;
}

absl::StatusOr<std::shared_ptr<const World>> World::WithRole(
    std::shared_ptr<const Role> role) const {
  auto world = std::make_shared<World>(std::move(role));
  if (objects_.added_count() + objects_.hole_count() == 0) return world;
  world->objects_ = objects_;
  SUREFOOT_ASSIGN_OR_RETURN(world->evaluation_work_, CheckWork(*world->role_, objects_));
  return world;
}

absl::StatusOr<Call> World::FindCall(std::string_view action,
                                     std::span<const std::string> arguments) const {
  const auto found = role_->action_ids.find(action);
  if (found == role_->action_ids.end()) {
    return Invalid("the role has no action " + Quoted(action),
                   DidYouMean(Speller::Brief().Closest(action, role_->actions, &Action::name)));
  }
  const std::vector<Parameter>& parameters = role_->actions[found->second].parameters;
  if (arguments.size() != parameters.size()) {
    return Invalid(absl::StrCat(Quoted(action), " takes ", parameters.size(),
                                parameters.size() == 1 ? " argument" : " arguments", ", but has ",
                                arguments.size(), " here"));
  }
  Call call = {.action = found->second};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const absl::StatusOr<ObjectId> object =
        FindObject(*role_, objects_, arguments[i], parameters[i].type);
    if (!object.ok()) {
      return InvalidWithin(Quoted(parameters[i].name) + " of " + Quoted(action), object.status());
    }
    call.arguments.push_back(*object);
  }
  return call;
}

std::string World::CallName(const Call& call) const {
  std::string name = role_->actions[call.action].name;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    absl::StrAppend(&name, i == 0 ? "(" : ", ", ObjectName(call.arguments[i]));
  }
  if (!call.arguments.empty()) name += ')';
  return name;
}

std::string World::Describe(const Expression& expression,
                            std::span<const ObjectId> arguments) const {
  std::vector<std::string> names;
  names.reserve(arguments.size());
  for (const ObjectId object : arguments) names.push_back(ObjectName(object));
  return surefoot::Describe(expression, role_->vocabulary, names);
}

}  // namespace surefoot
