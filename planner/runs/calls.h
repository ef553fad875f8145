// Calls as messages name them: by an `action` and its `arguments`.

#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/semantics/world.h"

namespace surefoot {

// `heal` or `move(hall, lab)`.
template <typename Message>
std::string CallText(const Message& call) {
  if (call.arguments().empty()) return call.action();
  return absl::StrCat(call.action(), "(", absl::StrJoin(call.arguments(), ", "), ")");
}

template <typename Message>
void WriteCall(const Call& call, const World& world, Message& out) {
  out.set_action(world.role().actions[call.action].name);
  for (const ObjectId argument : call.arguments) out.add_arguments(world.ObjectName(argument));
}

template <typename From, typename To>
void CopyCall(const From& call, To& out) {
  out.set_action(call.action());
  *out.mutable_arguments() = call.arguments();
}

template <typename First, typename Second>
bool SameCall(const First& first, const Second& second) {
  return first.action() == second.action() &&
         std::ranges::equal(first.arguments(), second.arguments());
}

template <typename Message>
bool NamesCall(const Message& named, const Call& call, const World& world) {
  const auto name_of = [&](ObjectId object) -> const std::string& {
    return world.ObjectName(object);
  };
  return named.action() == world.role().actions[call.action].name &&
         std::ranges::equal(named.arguments(), call.arguments, {}, {}, name_of);
}

// Nothing if the world, perhaps of another version of the role, has no such call.
template <typename Message>
std::optional<Call> TryFindCall(const Message& named, const World& world) {
  const auto action = world.role().action_ids.find(named.action());
  if (action == world.role().action_ids.end()) return std::nullopt;
  const std::vector<Parameter>& parameters = world.role().actions[action->second].parameters;
  if (std::ssize(parameters) != named.arguments_size()) return std::nullopt;
  Call call = {.action = action->second};
  for (const std::string& name : named.arguments()) {
    const ObjectId object = world.objects().Find(name);
    const ObjectTypeId type = parameters[call.arguments.size()].type;
    if (object == kNoObject || !world.objects().Has(type, object)) return std::nullopt;
    call.arguments.push_back(object);
  }
  return call;
}

}  // namespace surefoot
