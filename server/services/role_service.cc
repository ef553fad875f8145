#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "server/services/dry_run.h"
#include "server/services/paging.h"
#include "server/services/replies.h"
#include "server/services/requests.h"
#include "server/services/role_source.h"
#include "server/services/services.h"
#include "server/store/role_table.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

// What a put replaces when the stored role fails today's checks. Its variables alone may pass them.
absl::StatusOr<RoleReplacement> ReadUncheckableRole(Database& database, const std::string& name) {
  SUREFOOT_ASSIGN_OR_RETURN(std::optional<v1::StoredRole> stored, ReadRole(database, name));
  if (!stored) return RoleReplacement();
  v1::Role& role = *stored->mutable_role();
  role.clear_goals();
  role.clear_actions();
  role.clear_invariants();
  return RoleReplacement{.current = RoleVersion::Load(*stored).value_or(nullptr),
                         .etag = stored->etag(),
                         .version = stored->version()};
}

absl::Status RefuseEarlierVersion(Database& database, const RoleVersion& wanted, int64_t current) {
  const std::string& name = wanted.role->name;
  int64_t same = 0;
  SUREFOOT_TRY(ForEachEarlierVersion(database, name, wanted.definition.size(),
                                     [&](const v1::StoredRole& earlier) {
                                       if (CanonicalBytes(earlier.role()) == wanted.definition) {
                                         same = earlier.version();
                                       }
                                     }));
  if (same == 0) return absl::OkStatus();
  return Error(v1::ERROR_REASON_ROLE_OUTDATED,
               absl::StrCat("this is version ", same, " of `", name, "`, which is at version ",
                            current, " now; to go back to it, ask to update the role"),
               {{"version", absl::StrCat(same)}});
}

// A PutRole whose role has passed its checks. For the loop's tasks.
class Put : public std::enable_shared_from_this<Put> {
 public:
  Put(Backend& backend, const v1::PutRoleRequest& request, RolePtr checked, RpcPtr rpc)
      : backend_(backend),
        etag_(request.etag()),
        discard_state_(request.discard_state()),
        dry_run_(request.dry_run()),
        refuse_earlier_(request.refuse_earlier()),
        checked_(std::move(checked)),
        rpc_(std::move(rpc)) {}

  void Begin() {
    if (const absl::Status named = CheckName(name(), "name"); !named.ok())
      return rpc_->Finish(named);
    backend_.roles.Load(name(),
                        [self = shared_from_this()](const absl::StatusOr<RolePtr>& current) {
                          self->OnCurrent(current);
                        });
  }

 private:
  const std::string& name() const { return checked_->role->name; }

  void OnCurrent(const absl::StatusOr<RolePtr>& found) {
    if (absl::IsNotFound(found.status())) return Replace(RoleReplacement());
    if (absl::IsInternal(found.status())) {
      return backend_.store.Run(
          Lane::kBulkRead,
          [this](Database& database) { return ReadUncheckableRole(database, name()); },
          [self = shared_from_this()](absl::StatusOr<RoleReplacement> replacement) {
            if (!replacement.ok()) return self->rpc_->Finish(replacement.status());
            self->Replace(*std::move(replacement));
          });
    }
    if (!found.ok()) return rpc_->Finish(found.status());
    const RolePtr& current = *found;
    if (current->definition == checked_->definition &&
        CheckEtag(etag_, current->stored.etag()).ok()) {
      return Answer(current);
    }
    Replace(
        {.current = current, .etag = current->stored.etag(), .version = current->stored.version()});
  }

  void Replace(RoleReplacement replacement) {
    absl::Status allowed = CheckEtag(etag_, replacement.etag.value_or(""));
    allowed.Update(CheckScope(
        rpc_->caller(), Scope::kAdmin,
        absl::StrCat(replacement.etag ? "changing" : "creating", " the role `", name(), "`")));
    if (!allowed.ok()) return rpc_->Finish(allowed);
    replacement.checked = checked_;
    replacement.discard_state = discard_state_;
    if (!refuse_earlier_ || replacement.version < 2) return Store(std::move(replacement));
    // If another put comes in between, the replacement's etag fails, and all this is done again.
    backend_.store.Run(
        Lane::kBulkRead,
        [this, current = replacement.version](Database& database) {
          return RefuseEarlierVersion(database, *checked_, current);
        },
        [self = shared_from_this(), replacement](const absl::Status& status) {
          status.ok() ? self->Store(replacement) : self->rpc_->Finish(status);
        });
  }

  void Store(RoleReplacement replacement) {
    if (dry_run_) return AnswerDryRun(backend_, std::move(replacement), rpc_);
    backend_.role_changes.Replace(
        std::move(replacement), [self = shared_from_this()](const absl::StatusOr<RolePtr>& stored) {
          self->OnStored(stored);
        });
  }

  void OnStored(const absl::StatusOr<RolePtr>& stored) {
    if (!stored.ok()) return rpc_->Finish(stored.status());
    if (*stored == nullptr) return Begin();
    Log(LogLevel::kInfo, "role stored",
        {{"role", name()},
         {"version", (*stored)->stored.version()},
         {"trace_id", rpc_->caller().trace_id}});
    Answer(*stored);
  }

  void Answer(const RolePtr& version) {
    const auto send = [rpc = rpc_, version, dry_run = dry_run_] {
      // The response only borrows the role, as a copy would take far longer than sending it.
      v1::PutRoleResponse response;
      response.unsafe_arena_set_allocated_stored(const_cast<v1::StoredRole*>(&version->stored));
      if (dry_run) response.mutable_impact()->set_unchanged(true);
      rpc->Send(response);
      response.unsafe_arena_release_stored();
      return absl::OkStatus();
    };
    backend_.offload.Run(WeightOf(*version), send,
                         [rpc = rpc_](const absl::Status& status) { rpc->Finish(status); });
  }

  Backend& backend_;
  const std::string etag_;
  const bool discard_state_;
  const bool dry_run_;
  const bool refuse_earlier_;
  const RolePtr checked_;
  const RpcPtr rpc_;
};

// These two are for any thread.
void BeginPut(Backend& backend, const v1::PutRoleRequest& request, RolePtr checked, RpcPtr rpc) {
  auto put = std::make_shared<Put>(backend, request, std::move(checked), std::move(rpc));
  backend.loop.Post([put = std::move(put)] { put->Begin(); });
}

void CheckAndPut(Backend& backend, const std::shared_ptr<const v1::PutRoleRequest>& request,
                 const RpcPtr& rpc) {
  const absl::Status queued =
      backend.searches.Offload(InputBytes(*request), [&backend, request, rpc] {
        if (rpc->cancelled()) return;
        absl::StatusOr<RolePtr> checked = CheckPut(*request, backend.catalog);
        if (!checked.ok()) return rpc->Finish(checked.status());
        BeginPut(backend, *request, *std::move(checked), rpc);
      });
  if (!queued.ok()) rpc->Finish(queued);
}

absl::StatusOr<v1::GetRoleResponse> ReadRoleVersion(Database& database,
                                                    const v1::GetRoleRequest& request) {
  SUREFOOT_TRY(CheckName(request.name(), "name"));
  const auto version = request.version() == 0 ? std::nullopt : std::optional(request.version());
  SUREFOOT_ASSIGN_OR_RETURN(std::optional<v1::StoredRole> stored,
                            ReadRole(database, request.name(), version));
  if (!stored && !version) return RoleNotFound(request.name());
  if (!stored) {
    return Error(v1::ERROR_REASON_ROLE_NOT_FOUND,
                 absl::StrCat("there is no version ", *version, " of `", request.name(), "`"));
  }
  v1::GetRoleResponse response;
  *response.mutable_stored() = *std::move(stored);
  return response;
}

absl::StatusOr<v1::ListRolesResponse> ReadRolePage(Database& database,
                                                   const v1::ListRolesRequest& request) {
  SUREFOOT_ASSIGN_OR_RETURN(Page page, Page::Read(request.page_size(), request.page_token()));
  SUREFOOT_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                            ListRoleNames(database, page.after(), page.limit()));
  v1::ListRolesResponse response;
  for (const std::string& name : names) {
    SUREFOOT_ASSIGN_OR_RETURN(std::optional<v1::StoredRole> stored, ReadRole(database, name));
    if (!stored) continue;  // It has just been deleted.
    if (!page.Admit(name, *stored)) break;
    *response.add_roles() = *std::move(stored);
  }
  response.set_next_page_token(page.next_token());
  return response;
}

absl::Status EraseUnusedRole(Database& database, const v1::DeleteRoleRequest& request) {
  const std::string& name = request.name();
  SUREFOOT_ASSIGN_OR_RETURN(const std::optional<std::string> etag, ReadRoleEtag(database, name));
  if (!etag) return RoleNotFound(name);
  SUREFOOT_TRY(CheckEtag(request.etag(), *etag));
  SUREFOOT_ASSIGN_OR_RETURN(const std::vector<InstanceHead> users,
                            ListHeads(database, name, "", 1));
  if (!users.empty()) {
    return Error(v1::ERROR_REASON_ROLE_IN_USE,
                 absl::StrCat("`", name, "` still has instances, such as `", users.front().name,
                              "`; delete them first"));
  }
  EraseRole(database, name);
  return absl::OkStatus();
}

}  // namespace

// A put that changes nothing does not wait for the checks of other large roles.
void PutRole(Backend& backend, v1::PutRoleRequest request, const RpcPtr& rpc) {
  constexpr size_t kMostBytesToCompare = 2 << 20;  // In a few milliseconds.
  const auto put = std::make_shared<const v1::PutRoleRequest>(std::move(request));
  if (put->ByteSizeLong() > kMostBytesToCompare) return CheckAndPut(backend, put, rpc);
  const absl::Status queued = backend.searches.Offload(0, [&backend, put, rpc] {
    RolePtr unchanged = FindUnchanged(*put, backend.catalog);
    if (!unchanged) return CheckAndPut(backend, put, rpc);
    BeginPut(backend, *put, std::move(unchanged), rpc);
  });
  if (!queued.ok()) rpc->Finish(queued);
}

void ValidateRole(Backend& backend, v1::ValidateRoleRequest request, const RpcPtr& rpc) {
  const size_t bytes = InputBytes(request);
  const absl::Status queued = backend.searches.Offload(bytes, [request = std::move(request), rpc] {
    if (!rpc->cancelled()) Reply(*rpc, Validate(request));
  });
  if (!queued.ok()) rpc->Finish(queued);
}

void GetRole(Backend& backend, v1::GetRoleRequest request, const RpcPtr& rpc) {
  ReplyFromStore(backend, Lane::kBulkRead, rpc, [request = std::move(request)](Database& database) {
    return ReadRoleVersion(database, request);
  });
}

void ListRoles(Backend& backend, v1::ListRolesRequest request, const RpcPtr& rpc) {
  ReplyFromStore(backend, Lane::kBulkRead, rpc, [request = std::move(request)](Database& database) {
    return ReadRolePage(database, request);
  });
}

void DeleteRole(Backend& backend, v1::DeleteRoleRequest request, const RpcPtr& rpc) {
  const std::string name = request.name();
  if (const absl::Status named = CheckName(name, "name"); !named.ok()) return rpc->Finish(named);
  auto erase = [request = std::move(request)](Database& database) {
    return database.InTransaction(Database::Lock::kExclusive,
                                  [&] { return EraseUnusedRole(database, request); });
  };
  backend.store.Run(Lane::kWrite, std::move(erase),
                    [&backend, name, rpc](const absl::Status& status) {
                      // After a failed commit, it may be deleted all the same.
                      if (status.ok() || IsTransient(status))
                        backend.roles.NoteChange(name, nullptr);
                      if (status.ok()) {
                        Log(LogLevel::kInfo, "role deleted", {{"role", name}});
                        rpc->Send(v1::DeleteRoleResponse());
                      }
                      rpc->Finish(status);
                    });
}

}  // namespace surefoot::server
