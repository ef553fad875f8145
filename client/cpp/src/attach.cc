#include "client/cpp/src/attach.h"

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

template <typename Item>
auto ByName(const google::protobuf::RepeatedPtrField<Item>& items) {
  std::map<std::string_view, const Item*> named;
  for (const Item& item : items) named[item.name()] = &item;
  return named;
}

absl::Status CheckBinding(const v1::Role& role, const Binding& binding) {
  auto variables = ByName(role.state());
  auto actions = ByName(role.actions());
  std::vector<std::string> mistakes;
  for (const auto& [name, field] : binding.fields) {
    if (!variables[name]) mistakes.push_back("it has no variable " + name);
    if (binding.sensors.contains(name)) mistakes.push_back(name + " is both a field and a sensor");
  }
  for (const auto& [name, sensor] : binding.sensors) {
    const v1::Variable* variable = variables[name];
    if (!variable) {
      mistakes.push_back("it has no variable " + name);
    } else if (variable->external()) {
      mistakes.push_back(name + " is external, so has no sensor");
    }
  }
  for (const auto& [name, bound] : binding.actions) {
    const v1::Action* action = actions[name];
    if (!action) {
      mistakes.push_back("it has no action " + name);
    } else if (bound.parameters && *bound.parameters != action->parameters_size()) {
      mistakes.push_back(absl::StrCat(name, " has ", action->parameters_size(),
                                      " parameters, but its body takes ", *bound.parameters));
    }
  }
  for (const v1::Action& action : role.actions()) {
    if (binding.other_actions || binding.actions.contains(action.name())) continue;
    mistakes.push_back(action.name() + " has no body");
  }
  if (mistakes.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("cannot bind the role ", role.name(), ": ", absl::StrJoin(mistakes, "; ")));
}

// Storing a role changes it for every agent, so one that cannot be bound is not stored.
absl::Status CheckBeforeStoring(const Client& client, const v1::PutRoleRequest& put,
                                const Binding& binding) {
  v1::ValidateRoleRequest request;
  if (put.has_role()) *request.mutable_role() = put.role();
  if (put.has_source()) *request.mutable_source() = put.source();
  v1::ValidateRoleResponse response;
  SUREFOOT_CLIENT_TRY(client.Call(request, response));
  // PutRole will name the mistakes of one that is not valid.
  return response.valid() ? CheckBinding(response.role(), binding) : absl::OkStatus();
}

absl::StatusOr<v1::Role> PutOrGetRole(const Client& client, const Binding& binding,
                                      const AttachOptions& options) {
  if (const auto* stored = std::get_if<RoleName>(&options.role)) {
    v1::GetRoleRequest request;
    request.set_name(stored->name);
    v1::GetRoleResponse response;
    SUREFOOT_CLIENT_TRY(client.Call(request, response));
    return response.stored().role();
  }
  v1::PutRoleRequest request;
  if (const auto* role = std::get_if<v1::Role>(&options.role)) *request.mutable_role() = *role;
  if (const auto* text = std::get_if<v1::Source>(&options.role)) *request.mutable_source() = *text;
  if (const auto* file = std::get_if<RoleFile>(&options.role)) {
    if (file->path.empty()) return absl::InvalidArgumentError("AttachOptions has no role");
    const absl::StatusOr<std::string> text = ReadFile(file->path);
    SUREFOOT_CLIENT_TRY(text.status());
    if (ValidPrefix(*text, text->size()) != *text) {
      return absl::InvalidArgumentError(file->path.string() + " is not UTF-8 text");
    }
    request.mutable_source()->set_filename(file->path.string());
    request.mutable_source()->set_text(*text);
  }
  SUREFOOT_CLIENT_TRY(CheckBeforeStoring(client, request, binding));
  v1::PutRoleResponse response;
  SUREFOOT_CLIENT_TRY(client.Call(request, response));
  return response.stored().role();
}

}  // namespace

absl::StatusOr<v1::Role> StoreRole(const Client& client, const Binding& binding,
                                   const AttachOptions& options) {
  absl::StatusOr<v1::Role> role = PutOrGetRole(client, binding, options);
  SUREFOOT_CLIENT_TRY(role.status());
  SUREFOOT_CLIENT_TRY(CheckBinding(*role, binding));
  return role;
}

absl::StatusOr<OpenedInstance> CreateOrFetch(const Client& client,
                                             const v1::CreateInstanceRequest& create) {
  v1::CreateInstanceResponse created;
  absl::Status creation = client.Call(create, created);
  if (creation.ok()) return OpenedInstance{std::move(*created.mutable_instance()), true};
  const v1::ErrorReason reason = ReasonOf(creation);
  if (reason == v1::ERROR_REASON_UNSPECIFIED || create.name().empty()) return creation;
  // Defaults that an existing instance has no use for must not keep the agent from it.
  absl::StatusOr<v1::Instance> found = FetchInstance(client, create.name());
  if (!found.ok()) return reason == v1::ERROR_REASON_INSTANCE_EXISTS ? found.status() : creation;
  if (found->role() != create.role()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the instance ", create.name(), " has the role ", found->role(), ", not ", create.role()));
  }
  return OpenedInstance{*std::move(found)};
}

absl::StatusOr<v1::Instance> FetchInstance(const Client& client, const std::string& name) {
  v1::GetInstanceRequest request;
  request.set_name(name);
  v1::GetInstanceResponse response;
  SUREFOOT_CLIENT_TRY(client.Call(request, response));
  return std::move(*response.mutable_instance());
}

}  // namespace surefoot::client
