#include "client/cpp/src/attach.h"

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cpp/src/objects.h"
#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

template <typename Item>
auto ByName(const google::protobuf::RepeatedPtrField<Item>& items) {
  std::map<std::string_view, const Item*> named;
  for (const Item& item : items) named[item.name()] = &item;
  return named;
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

absl::StatusOr<v1::StoredRole> PutOrGetRole(const Client& client, const Binding& binding,
                                            const RoleSource& source, bool update_role) {
  if (const auto* stored = std::get_if<RoleName>(&source)) {
    v1::GetRoleRequest request;
    request.set_name(stored->name);
    v1::GetRoleResponse response;
    SUREFOOT_CLIENT_TRY(client.Call(request, response));
    return response.stored();
  }
  v1::PutRoleRequest request;
  request.set_refuse_earlier(!update_role);
  if (const auto* role = std::get_if<v1::Role>(&source)) *request.mutable_role() = *role;
  if (const auto* text = std::get_if<v1::Source>(&source)) *request.mutable_source() = *text;
  if (const auto* file = std::get_if<RoleFile>(&source)) {
    if (file->path.empty()) return absl::InvalidArgumentError("the options have no role");
    const absl::StatusOr<std::string> text = ReadFile(file->path);
    SUREFOOT_CLIENT_TRY(text.status());
    if (!IsUtf8(*text)) {
      return absl::InvalidArgumentError(file->path.string() + " is not UTF-8 text");
    }
    request.mutable_source()->set_filename(file->path.string());
    request.mutable_source()->set_text(*text);
  }
  SUREFOOT_CLIENT_TRY(CheckBeforeStoring(client, request, binding));
  v1::PutRoleResponse response;
  SUREFOOT_CLIENT_TRY(client.Call(request, response));
  return response.stored();
}

}  // namespace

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

absl::StatusOr<v1::StoredRole> StoreRole(const Client& client, const Binding& binding,
                                         const RoleSource& source, bool update_role) {
  absl::StatusOr<v1::StoredRole> stored = PutOrGetRole(client, binding, source, update_role);
  SUREFOOT_CLIENT_TRY(stored.status());
  SUREFOOT_CLIENT_TRY(CheckBinding(stored->role(), binding));
  return stored;
}

absl::Status OpenInstance(Session& session, const AttachOptions& options) {
  const Client& client = session.bound().client;
  const std::string& role = session.bound().role->name();
  v1::CreateInstanceRequest create;
  create.set_name(options.instance);
  create.set_role(role);
  create.set_keep_existing(!options.instance.empty());
  *create.mutable_state() = session.TakeInitial();
  CopyObjects(options.objects, *create.mutable_objects());
  v1::CreateInstanceResponse created;
  if (options.create) {
    absl::Status status = client.Call(create, created);
    if (!status.ok() && ReasonOf(status) != v1::ERROR_REASON_INSTANCE_EXISTS) return status;
  }
  const bool is_new = created.has_instance() && !created.existed();
  const absl::StatusOr<v1::Instance> instance = created.has_instance()
                                                    ? std::move(*created.mutable_instance())
                                                    : client.Get(options.instance);
  SUREFOOT_CLIENT_TRY(instance.status());
  if (instance->role() != role) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the instance ", options.instance, " has the role ", instance->role(), ", not ", role));
  }
  SUREFOOT_CLIENT_TRY(session.Load(*instance));
  return is_new || options.objects.empty() ? absl::OkStatus()
                                           : session.ChangeObjects(options.objects, {});
}

}  // namespace surefoot::client
