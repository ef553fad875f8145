#include "surefoot/agent.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cpp/src/maintainer.h"
#include "client/cpp/src/session.h"
#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

template <typename Items>
auto* FindNamed(const Items& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Items::value_type::name);
  return found == items.end() ? nullptr : &*found;
}

absl::Status CheckBinding(const v1::Role& role, const Binding& binding) {
  std::vector<std::string> mistakes;
  for (const auto& [name, field] : binding.fields) {
    if (!FindNamed(role.state(), name)) mistakes.push_back("it has no variable " + name);
    if (binding.sensors.contains(name)) mistakes.push_back(name + " is both a field and a sensor");
  }
  for (const auto& [name, sensor] : binding.sensors) {
    const v1::Variable* variable = FindNamed(role.state(), name);
    if (!variable) mistakes.push_back("it has no variable " + name);
    if (variable && variable->external())
      mistakes.push_back(name + " is external, so has no sensor");
  }
  for (const auto& [name, bound] : binding.actions) {
    const v1::Action* action = FindNamed(role.actions(), name);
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

absl::StatusOr<v1::Role> StoreRole(const Client& client, const Binding& binding,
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

struct Agent::Parts {
  Parts(const Client& client, v1::Role role, Binding binding, DoubtHook on_doubt)
      : session(client, std::move(role), std::move(binding), std::move(on_doubt)) {}

  // This is also what keeps a run from starting while an earlier body is still running.
  template <typename Call>
  auto Alone(const Call& call) -> decltype(call()) {
    if (busy.exchange(true)) return absl::AbortedError("the agent is busy with another call");
    const absl::Cleanup release = [this] { busy = false; };
    return call();
  }

  Session session;
  Maintainer maintainer{session};
  std::atomic<bool> busy = false;
};

absl::StatusOr<Agent> Agent::Attach(const Client& client, Binding binding, AttachOptions options) {
  absl::StatusOr<v1::Role> role = StoreRole(client, binding, options);
  SUREFOOT_CLIENT_TRY(role.status());
  SUREFOOT_CLIENT_TRY(CheckBinding(*role, binding));
  auto parts = std::make_unique<Parts>(client, *std::move(role), std::move(binding),
                                       std::move(options.on_doubt));
  SUREFOOT_CLIENT_TRY(parts->session.Open(options.instance, options.objects));
  return Agent(std::move(parts));
}

Agent::Agent(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Agent::Agent(Agent&&) noexcept = default;
Agent& Agent::operator=(Agent&&) noexcept = default;
Agent::~Agent() = default;

absl::StatusOr<std::vector<std::string>> Agent::Think(const RunOptions& options) {
  return parts_->Alone([&]() -> absl::StatusOr<std::vector<std::string>> {
    absl::StatusOr<v1::RunResult> result = parts_->session.Run(v1::RUN_MODE_THINK, options);
    SUREFOOT_CLIENT_TRY(result.status());
    if (!result->success()) {
      parts_->session.FillState(*result);
      return PlanningFailure(*result);
    }
    std::vector<std::string> executed;
    for (const v1::StepResult& step : result->steps()) executed.push_back(step.action());
    return executed;
  });
}

absl::StatusOr<v1::RunResult> Agent::ExecuteViaHandle(const RunOptions& options) {
  return Run(v1::RUN_MODE_HANDLE, options);
}

absl::StatusOr<v1::RunResult> Agent::Run(v1::RunMode mode, const RunOptions& options) {
  return parts_->Alone([&] {
    absl::StatusOr<v1::RunResult> result = parts_->session.Run(mode, options);
    if (result.ok()) parts_->session.FillState(*result);
    return result;
  });
}

absl::StatusOr<v1::Plan> Agent::Plan(const v1::PlanOptions& options, const State& what_if) {
  return parts_->Alone([&] { return parts_->session.Plan(options, what_if); });
}

absl::Status Agent::Maintain(const MaintainOptions& options) {
  return parts_->Alone([&] { return parts_->maintainer.Maintain(options); });
}

void Agent::Wake() { parts_->maintainer.Wake(); }

absl::Status Agent::Refresh() {
  return parts_->Alone([&] { return parts_->session.Refresh(); });
}

absl::Status Agent::AddObjects(const Objects& objects) {
  return parts_->Alone([&] { return parts_->session.AddObjects(objects); });
}

const std::string& Agent::instance() const { return parts_->session.instance(); }
const v1::Role& Agent::role() const { return parts_->session.role(); }
const Objects& Agent::objects() const { return parts_->session.mirror().objects(); }

}  // namespace surefoot::client
