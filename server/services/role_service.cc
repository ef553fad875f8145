#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "server/services/paging.h"
#include "server/services/requests.h"
#include "server/services/role_change.h"
#include "server/services/role_source.h"
#include "server/services/services.h"
#include "server/store/role_table.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

using RolePtr = std::shared_ptr<const RoleVersion>;

// Null if there is none.
absl::StatusOr<RolePtr> FindCurrent(Backend& backend, const std::string& name) {
  absl::StatusOr<RolePtr> current = backend.roles.Current(name);
  return absl::IsNotFound(current.status()) ? RolePtr() : current;
}

// Runs `change` in a transaction that no instance's write overlaps. `version` is what it stores.
absl::Status ChangeRole(Backend& backend, const std::string& name, const RolePtr& version,
                        absl::FunctionRef<absl::Status()> change) {
  backend.database.Begin(Database::Lock::kExclusive);
  if (absl::Status refusal = change(); !refusal.ok()) {
    backend.database.Rollback();
    return refusal;
  }
  absl::Status status = backend.database.Commit();
  backend.roles.Changed(name, status.ok() ? version : nullptr);
  backend.instances.Heed({.roles = {name}});
  return status;
}

// Returns the version that is current afterwards.
absl::StatusOr<RolePtr> StoreRole(Backend& backend, const RolePtr& checked,
                                  const v1::PutRoleRequest& request, const Caller& caller) {
  const std::string& name = checked->role->name;
  SUREFOOT_TRY(CheckName(name, "name"));
  absl::StatusOr<RolePtr> found = FindCurrent(backend, name);
  SUREFOOT_TRY(found.status());
  const RolePtr& current = *found;
  const std::string etag = current ? current->stored.etag() : "";
  SUREFOOT_TRY(CheckEtag(request.etag(), etag));
  if (current && current->definition == checked->definition) return found;
  SUREFOOT_TRY(
      CheckScope(caller, Scope::kAdmin,
                 absl::StrCat(current ? "changing" : "creating", " the role `", name, "`")));

  const auto next = std::make_shared<RoleVersion>(*checked);
  next->stored.set_version(current ? current->stored.version() + 1 : 1);
  next->stored.set_etag(backend.ids.NewText());
  WriteTime(absl::Now(), *next->stored.mutable_update_time());
  bool overtaken = false;  // By another server, since `current` was read.
  const absl::Status status = ChangeRole(backend, name, next, [&] {
    const absl::StatusOr<std::string> stored_etag = ReadRoleEtag(backend.database, name);
    SUREFOOT_TRY(stored_etag.status());
    overtaken = *stored_etag != etag;
    if (overtaken) return absl::AbortedError("");
    if (current) SUREFOOT_TRY(CarryInstancesOver(backend, current, next, request.discard_state()));
    WriteRole(backend.database, next->stored);
    return absl::OkStatus();
  });
  if (overtaken) {
    backend.roles.Changed(name);
    return StoreRole(backend, checked, request, caller);
  }
  SUREFOOT_TRY(status);
  Log(LogLevel::kInfo, "role stored",
      {{"role", name}, {"version", next->stored.version()}, {"trace_id", caller.trace_id}});
  return next;
}

}  // namespace

void PutRole(Backend& backend, v1::PutRoleRequest request, const RpcPtr& rpc) {
  const size_t bytes = InputBytes(request);
  auto check = [&backend, request = std::move(request), rpc]() mutable {
    if (rpc->cancelled()) return;
    absl::StatusOr<RolePtr> next = CheckPut(request, backend.catalog);
    if (!next.ok()) return rpc->Finish(next.status());
    backend.loop.Post([&backend, request = std::move(request), rpc, next = *std::move(next)] {
      const absl::StatusOr<RolePtr> current = StoreRole(backend, next, request, rpc->caller());
      if (!current.ok()) return rpc->Finish(current.status());
      v1::PutRoleResponse response;
      *response.mutable_stored() = (*current)->stored;
      Reply<v1::PutRoleResponse>(*rpc, std::move(response));
    });
  };
  const absl::Status queued = backend.searches.Offload(bytes, std::move(check));
  if (!queued.ok()) rpc->Finish(queued);
}

void ValidateRole(Backend& backend, v1::ValidateRoleRequest request, const RpcPtr& rpc) {
  const size_t bytes = InputBytes(request);
  const absl::Status queued = backend.searches.Offload(bytes, [request = std::move(request), rpc] {
    if (!rpc->cancelled()) Reply(*rpc, Validate(request));
  });
  if (!queued.ok()) rpc->Finish(queued);
}

absl::StatusOr<v1::GetRoleResponse> GetRole(Backend& backend, const v1::GetRoleRequest& request) {
  SUREFOOT_TRY(CheckName(request.name(), "name"));
  absl::StatusOr<std::optional<v1::StoredRole>> stored =
      ReadRole(backend.database, request.name(), request.version());
  SUREFOOT_TRY(stored.status());
  if (!stored->has_value() && request.version() == 0) return RoleNotFound(request.name());
  if (!stored->has_value()) {
    return Error(
        v1::ERROR_REASON_ROLE_NOT_FOUND,
        absl::StrCat("there is no version ", request.version(), " of `", request.name(), "`"));
  }
  v1::GetRoleResponse response;
  *response.mutable_stored() = **std::move(stored);
  return response;
}

absl::StatusOr<v1::ListRolesResponse> ListRoles(Backend& backend,
                                                const v1::ListRolesRequest& request) {
  absl::StatusOr<Page> page = Page::Read(request.page_size(), request.page_token());
  SUREFOOT_TRY(page.status());
  const absl::StatusOr<std::vector<std::string>> names =
      ListRoleNames(backend.database, page->after(), page->limit());
  SUREFOOT_TRY(names.status());
  v1::ListRolesResponse response;
  for (const std::string& name : *names) {
    absl::StatusOr<std::optional<v1::StoredRole>> stored = ReadRole(backend.database, name);
    SUREFOOT_TRY(stored.status());
    if (!stored->has_value()) continue;  // Another server has just deleted it.
    if (!page->Admit(name, **stored)) break;
    *response.add_roles() = **std::move(stored);
  }
  response.set_next_page_token(page->next_token());
  return response;
}

absl::StatusOr<v1::DeleteRoleResponse> DeleteRole(Backend& backend,
                                                  const v1::DeleteRoleRequest& request) {
  const std::string& name = request.name();
  SUREFOOT_TRY(CheckName(name, "name"));
  SUREFOOT_TRY(ChangeRole(backend, name, nullptr, [&] {
    const absl::StatusOr<std::string> etag = ReadRoleEtag(backend.database, name);
    SUREFOOT_TRY(etag.status());
    if (etag->empty()) return RoleNotFound(name);
    SUREFOOT_TRY(CheckEtag(request.etag(), *etag));
    const absl::StatusOr<std::vector<InstanceHead>> users =
        ListHeads(backend.database, name, "", 1);
    SUREFOOT_TRY(users.status());
    if (!users->empty()) {
      return Error(v1::ERROR_REASON_ROLE_IN_USE,
                   absl::StrCat("`", name, "` still has instances, such as `", users->front().name,
                                "`; delete them first"));
    }
    EraseRole(backend.database, name);
    return absl::OkStatus();
  }));
  Log(LogLevel::kInfo, "role deleted", {{"role", name}});
  return v1::DeleteRoleResponse();
}

}  // namespace surefoot::server
