#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/runs/doubts.h"
#include "planner/runs/history.h"
#include "server/runs/live_run.h"
#include "server/services/paging.h"
#include "server/services/reply_from_resident.h"
#include "server/services/services.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

// With no `detail`, only the header.
absl::StatusOr<v1::Run> FindRun(Backend& backend, const std::string& id,
                                std::optional<RunDetail> detail = {}) {
  SUREFOOT_TRY(CheckName(id, "run_id"));
  absl::StatusOr<std::optional<v1::Run>> run =
      detail ? ReadRun(backend.database, id, *detail) : ReadRunHeader(backend.database, id);
  SUREFOOT_TRY(run.status());
  if (run->has_value()) return **std::move(run);
  return Error(v1::ERROR_REASON_RUN_NOT_FOUND, absl::StrCat("there is no record of a run ", id));
}

absl::StatusOr<v1::ResolveStepResponse> Resolve(Database& database,
                                                const v1::ResolveStepRequest& request,
                                                const Resident& resident,
                                                std::optional<InstanceWrite>& write) {
  if (!resident.instance) return InstanceNotFound(resident.name);
  const Instance& instance = *resident.instance;
  absl::StatusOr<std::optional<v1::StepResult>> row =
      ReadStep(database, request.run_id(), request.step());
  SUREFOOT_TRY(row.status());
  if (!row->has_value()) {
    if (resident.run_id() == request.run_id()) {
      return RunInProgress(resident.name, request.run_id());
    }
    return Error(v1::ERROR_REASON_RUN_NOT_FOUND,
                 absl::StrCat("run ", request.run_id(), " has no step ", request.step()));
  }
  // Another server may have ended the run since the instance was read, and left a doubt.
  if (resident.run_id() == request.run_id() && (*row)->status() == v1::STEP_STATUS_IN_DOUBT) {
    return RunInProgress(resident.name, request.run_id());
  }

  absl::StatusOr<Resolved> resolved =
      ResolveDoubt(request, **std::move(row), instance.doubts, instance.state);
  SUREFOOT_TRY(resolved.status());
  if (resolved->records) {
    write = instance.NextWrite();
    AddChanges(resolved->state, instance.world(), *write);
    write->run_id = request.run_id();
    write->run = std::move(resolved->records);
  }
  v1::ResolveStepResponse response;
  *response.mutable_step() = std::move(resolved->row);
  return response;
}

}  // namespace

absl::StatusOr<v1::GetRunResponse> GetRun(Backend& backend, const v1::GetRunRequest& request) {
  absl::StatusOr<v1::Run> run = FindRun(backend, request.run_id(), RunDetail{.bytes = 2 << 20});
  SUREFOOT_TRY(run.status());
  if (!run->has_result()) {
    const absl::StatusOr<std::optional<InstanceHead>> head =
        ReadHead(backend.database, run->instance());
    SUREFOOT_TRY(head.status());
    const v1::Doubt* out = head->has_value() ? (*head)->dispatch.get() : nullptr;
    if (out != nullptr && out->run_id() == run->id() && out->step() > run->steps_size()) {
      *run->add_steps() = DispatchedRow(*out, run->plans_size() - 1, v1::STEP_STATUS_RUNNING);
    }
  }
  v1::GetRunResponse response;
  *response.mutable_run() = *std::move(run);
  return response;
}

absl::StatusOr<v1::ListRunsResponse> ListRuns(Backend& backend,
                                              const v1::ListRunsRequest& request) {
  SUREFOOT_TRY(CheckNameIfGiven(request.instance(), "instance"));
  absl::StatusOr<Page> page = Page::Read(request.page_size(), request.page_token());
  SUREFOOT_TRY(page.status());
  int64_t instance = 0;
  if (!request.instance().empty()) {
    const absl::StatusOr<std::optional<InstanceHead>> head =
        ReadHead(backend.database, request.instance());
    SUREFOOT_TRY(head.status());
    if (!head->has_value()) return InstanceNotFound(request.instance());
    instance = (*head)->id;
  }
  absl::StatusOr<std::vector<v1::Run>> runs =
      ListRunHeaders(backend.database, instance, page->after(), page->limit());
  SUREFOOT_TRY(runs.status());
  v1::ListRunsResponse response;
  for (v1::Run& run : *runs) {
    if (!page->Admit(run.id(), run)) break;
    *response.add_runs() = std::move(run);
  }
  response.set_next_page_token(page->next_token());
  return response;
}

void CancelRun(Backend& backend, const v1::CancelRunRequest& request, const RpcPtr& rpc) {
  using Response = v1::CancelRunResponse;
  if (const std::shared_ptr<LiveRun> live = backend.runs.Find(request.run_id())) {
    return live->Cancel([rpc](const absl::Status& status) {
      Reply(*rpc, status.ok() ? absl::StatusOr<Response>(Response()) : status);
    });
  }
  const absl::StatusOr<v1::Run> run = FindRun(backend, request.run_id());
  if (!run.ok()) return rpc->Finish(run.status());
  ReplyFromResident<Response>(
      backend, run->instance(), rpc,
      [&backend, id = run->id()](Resident& resident, auto& write) -> absl::StatusOr<Response> {
        if (resident.run_id() != id) return Response();
        // It is live on another server, which will hear of this or lose its next write.
        absl::StatusOr<InstanceWrite> ending = EndStoredRun(
            backend.database, *resident.instance, v1::FAILURE_CANCELLED, kCancelledMessage);
        SUREFOOT_TRY(ending.status());
        write = *std::move(ending);
        return Response();
      });
}

void ResolveStep(Backend& backend, v1::ResolveStepRequest request, const RpcPtr& rpc) {
  const absl::StatusOr<v1::Run> run = FindRun(backend, request.run_id());
  if (!run.ok()) return rpc->Finish(run.status());
  ReplyFromResident<v1::ResolveStepResponse>(
      backend, run->instance(), rpc,
      [&backend, request = std::move(request)](Resident& resident, auto& write) {
        return Resolve(backend.database, request, resident, write);
      });
}

}  // namespace surefoot::server
