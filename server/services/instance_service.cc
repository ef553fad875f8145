#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/semantics/messages.h"
#include "server/services/paging.h"
#include "server/services/reply_from_resident.h"
#include "server/services/services.h"
#include "server/store/doubt_table.h"

namespace surefoot::server {
namespace {

void WriteSummary(const InstanceHead& head, std::span<const KeptDoubt> doubts, v1::Instance& out) {
  out.set_name(head.name);
  out.set_role(head.role);
  out.set_etag(EtagOf(head));
  WriteTime(head.create_time, *out.mutable_create_time());
  out.set_run_id(head.run_id);
  for (const KeptDoubt& kept : doubts) {
    if (!kept.settled) *out.add_doubts() = kept.doubt;
  }
}

template <typename Response>
Response Describe(const Instance& instance, const std::string& run_id) {
  Response response;
  v1::Instance& out = *response.mutable_instance() = instance.definition;
  WriteSummary(instance.head, instance.doubts, out);
  WriteState(instance.state, *out.mutable_state());
  out.set_run_id(run_id);
  return response;
}

// The part of a report from outside that changes something.
absl::StatusOr<Changes> ReadOutsideReport(const StateMap& report, const State& state,
                                          const Caller& caller) {
  const absl::StatusOr<Changes> all = ReadReport(report, state.world());
  SUREFOOT_TRY(WithReason(v1::ERROR_REASON_INVALID_REPORT, all.status()));
  Changes changes;
  for (const Change& change : *all) {
    if (state.world().VariableOf(change.slot).external) {
      const std::string name = state.world().SlotName(change.slot);
      SUREFOOT_TRY(CheckScope(caller, Scope::kOperator,
                              absl::StrCat("setting the external variable `", name, "`")));
    }
    if (state.Get(change.slot) != change.value) changes.push_back(change);
  }
  return changes;
}

absl::StatusOr<v1::CreateInstanceResponse> Create(Backend& backend,
                                                  const v1::CreateInstanceRequest& request,
                                                  const Caller& caller, const Resident& resident,
                                                  std::optional<InstanceWrite>& write) {
  if (const std::optional<Instance>& existing = resident.instance) {
    if (!request.request_id().empty() && request.request_id() == existing->head.request_id) {
      return Describe<v1::CreateInstanceResponse>(*existing, resident.run_id());
    }
    return Error(v1::ERROR_REASON_INSTANCE_EXISTS,
                 absl::StrCat("there is already an instance `", resident.name, "`, of the role `",
                              existing->head.role, "`"));
  }
  absl::StatusOr<std::shared_ptr<const RoleVersion>> role = backend.roles.Current(request.role());
  SUREFOOT_TRY(role.status());
  v1::Instance definition;
  *definition.mutable_objects() = request.objects();
  *definition.mutable_goals() = request.goals();
  absl::StatusOr<Instance> instance =
      Instance::Create({.id = backend.ids.NewNumber(),
                        .name = resident.name,
                        .role = request.role(),
                        .request_id = request.request_id(),
                        .create_time = absl::FromUnixMillis(absl::ToUnixMillis(absl::Now()))},
                       *std::move(role), definition);
  SUREFOOT_TRY(instance.status());
  const absl::StatusOr<Changes> changes =
      ReadOutsideReport(request.state(), instance->state, caller);
  SUREFOOT_TRY(changes.status());

  write = instance->NextWrite();
  write->kind = InstanceWrite::Kind::kCreate;
  if (definition.ByteSizeLong() > 0) write->definition = std::move(definition);
  AddChanges(*changes, instance->world(), *write);
  instance->Apply(*write);
  return Describe<v1::CreateInstanceResponse>(*instance, "");
}

absl::StatusOr<v1::UpdateInstanceResponse> Update(const v1::UpdateInstanceRequest& request,
                                                  const Caller& caller, const Instance& stored,
                                                  std::optional<InstanceWrite>& write) {
  SUREFOOT_TRY(CheckEtag(request.etag(), EtagOf(stored.head)));
  const absl::StatusOr<std::optional<Instance>> extended = stored.WithObjects(request.objects());
  SUREFOOT_TRY(extended.status());
  const Instance& instance = extended->has_value() ? **extended : stored;
  const absl::StatusOr<Changes> changes =
      ReadOutsideReport(request.state(), instance.state, caller);
  SUREFOOT_TRY(changes.status());

  if (extended->has_value() || !changes->empty()) {
    write = instance.NextWrite();
    AddChanges(*changes, instance.world(), *write);
  }
  if (extended->has_value()) {
    write->definition = instance.definition;
    ++write->head.state_revision;
  }
  v1::UpdateInstanceResponse response;
  response.set_etag(EtagOf(write ? write->head : stored.head));
  return response;
}

}  // namespace

void CreateInstance(Backend& backend, v1::CreateInstanceRequest request, const RpcPtr& rpc) {
  absl::Status named = CheckName(request.role(), "role");
  named.Update(CheckNameIfGiven(request.request_id(), "request_id"));
  if (!named.ok()) return rpc->Finish(named);
  std::string name = request.name();
  if (name.empty()) {  // A retry must come to the same name.
    name =
        absl::StrCat(request.role(), "-",
                     request.request_id().empty() ? backend.ids.NewText() : request.request_id());
    named = CheckName(name, "role-request_id");
    if (!named.ok()) return rpc->Finish(named);
  }
  const Caller& caller = rpc->caller();
  ReplyFromResident<v1::CreateInstanceResponse>(
      backend, name, rpc,
      [&backend, &caller, request = std::move(request)](Resident& resident, auto& write) {
        return Create(backend, request, caller, resident, write);
      });
}

void GetInstance(Backend& backend, const v1::GetInstanceRequest& request, const RpcPtr& rpc) {
  using Response = v1::GetInstanceResponse;
  ReplyFromResident<Response>(backend, request.name(), rpc,
                              [](Resident& resident, auto& /*write*/) -> absl::StatusOr<Response> {
                                if (!resident.instance) return InstanceNotFound(resident.name);
                                return Describe<Response>(*resident.instance, resident.run_id());
                              });
}

void UpdateInstance(Backend& backend, v1::UpdateInstanceRequest request, const RpcPtr& rpc) {
  using Response = v1::UpdateInstanceResponse;
  const std::string name = request.name();
  const Caller& caller = rpc->caller();
  ReplyFromResident<Response>(backend, name, rpc,
                              [&caller, request = std::move(request)](
                                  Resident& resident, auto& write) -> absl::StatusOr<Response> {
                                if (!resident.instance) return InstanceNotFound(resident.name);
                                return Update(request, caller, *resident.instance, write);
                              });
}

void DeleteInstance(Backend& backend, const v1::DeleteInstanceRequest& request, const RpcPtr& rpc) {
  using Response = v1::DeleteInstanceResponse;
  ReplyFromResident<Response>(
      backend, request.name(), rpc,
      [etag = request.etag()](Resident& resident, auto& write) -> absl::StatusOr<Response> {
        if (!resident.instance) return InstanceNotFound(resident.name);
        SUREFOOT_TRY(CheckEtag(etag, EtagOf(resident.instance->head)));
        if (!resident.run_id().empty()) return RunInProgress(resident.name, resident.run_id());
        SUREFOOT_TRY(CheckNoBlockingDoubt(resident.instance->doubts));
        write = resident.instance->NextWrite();
        write->kind = InstanceWrite::Kind::kDelete;
        return Response();
      });
}

absl::StatusOr<v1::ListInstancesResponse> ListInstances(Backend& backend,
                                                        const v1::ListInstancesRequest& request) {
  SUREFOOT_TRY(CheckNameIfGiven(request.role(), "role"));
  absl::StatusOr<Page> page = Page::Read(request.page_size(), request.page_token());
  SUREFOOT_TRY(page.status());
  const absl::StatusOr<std::vector<InstanceHead>> heads =
      ListHeads(backend.database, request.role(), page->after(), page->limit());
  SUREFOOT_TRY(heads.status());
  if (heads->empty() && !request.role().empty()) {
    SUREFOOT_TRY(backend.roles.Current(request.role()).status());
  }
  v1::ListInstancesResponse response;
  for (const InstanceHead& head : *heads) {
    absl::StatusOr<std::vector<KeptDoubt>> doubts = std::vector<KeptDoubt>();
    if (head.has_doubts) doubts = ReadDoubts(backend.database, head.id);
    SUREFOOT_TRY(doubts.status());
    v1::Instance summary;
    WriteSummary(head, *doubts, summary);
    if (!page->Admit(head.name, summary)) break;
    *response.add_instances() = std::move(summary);
  }
  response.set_next_page_token(page->next_token());
  return response;
}

}  // namespace surefoot::server
