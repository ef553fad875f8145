#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/runs/doubts.h"
#include "server/instances/status.h"
#include "server/runs/cancellation.h"
#include "server/services/replies.h"
#include "server/services/requests.h"
#include "server/services/services.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

absl::Status RunNotFound(const std::string& id) {
  return Error(v1::ERROR_REASON_RUN_NOT_FOUND, absl::StrCat("there is no record of a run ", id));
}

// Calls `found`, on the loop, with the name of the run's instance; or else answers the error.
void FindInstanceOfRun(Backend& backend, const std::string& id, const RpcPtr& rpc,
                       absl::AnyInvocable<void(const std::string&)> found) {
  const auto read = [id](Database& database) -> absl::StatusOr<std::string> {
    SUREFOOT_TRY(CheckName(id, "run_id"));
    SUREFOOT_ASSIGN_OR_RETURN(const std::optional<v1::Run> run, ReadRunHeader(database, id));
    if (!run) return RunNotFound(id);
    return run->instance();
  };
  backend.store.Run(
      Lane::kRead, read,
      [rpc, found = std::move(found)](const absl::StatusOr<std::string>& name) mutable {
        if (!name.ok()) return rpc->Finish(name.status());
        found(*name);
      });
}

// A live run goes on while it is read, so this also leaves out the steps of plans that came since.
absl::Status AddRunningStep(Database& database, v1::Run& run) {
  while (!run.steps().empty() && run.steps().rbegin()->plan() >= run.plans_size()) {
    run.mutable_steps()->RemoveLast();
  }
  SUREFOOT_ASSIGN_OR_RETURN(const std::optional<InstanceHead> head,
                            ReadHead(database, run.instance()));
  const v1::Doubt* out = head ? head->dispatch.get() : nullptr;
  if (out != nullptr && out->run_id() == run.id() && out->step() == run.steps_size() + 1 &&
      !run.plans().empty()) {
    *run.add_steps() = DispatchedRow(*out, run.plans_size() - 1, v1::STEP_STATUS_RUNNING);
  }
  return absl::OkStatus();
}

class Resolving final : public Replying<v1::ResolveStepRequest, v1::ResolveStepResponse> {
 public:
  using Replying::Replying;

  void Prepare(const InstanceView& view, Done done) override {
    if (!view.instance) return done(InstanceNotFound(view.name));
    const auto read = [this](Database& database) -> absl::Status {
      SUREFOOT_ASSIGN_OR_RETURN(row_, ReadStep(database, request_.run_id(), request_.step()));
      return absl::OkStatus();
    };
    backend_.store.Run(Lane::kRead, read, std::move(done));
  }

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    // Another server may have ended the run since the instance was read, and left a doubt.
    const bool unfinished = !row_ || row_->status() == v1::STEP_STATUS_IN_DOUBT;
    if (unfinished && view.run_id() == request_.run_id()) {
      return RunInProgress(view.name, request_.run_id());
    }
    if (!row_) {
      return Error(v1::ERROR_REASON_RUN_NOT_FOUND,
                   absl::StrCat("run ", request_.run_id(), " has no step ", request_.step()));
    }
    v1::ResolveStepRequest request = request_;
    *request.mutable_state() =
        view.instance->WithoutRemovedReadings(request.state(), request.sensors());
    return DecideResolution(*view.instance, request, *row_, backend_.runtime.Now(),
                            *response_.mutable_step());
  }

  Weight decision_weight(const InstanceView& view) const override {
    size_t values = request_.state().size();
    for (const KeptDoubt& kept : view.instance->doubts()) values += kept.doubt.predicted().size();
    return HeavyIf(values > kLightValues);
  }
  Weight answer_weight() const override {
    return HeavyIf(std::cmp_greater(response_.step().drift_size(), kLightValues));
  }

 private:
  std::optional<v1::StepResult> row_;
};

}  // namespace

void GetRun(Backend& backend, const v1::GetRunRequest& request, const RpcPtr& rpc) {
  constexpr RunReader::Detail kDetail = {.bytes = 2 << 20};
  const std::string& id = request.run_id();
  if (const absl::Status named = CheckName(id, "run_id"); !named.ok()) return rpc->Finish(named);
  auto read = [id, rpc, reader = RunReader(id, kDetail)](
                  Database& database) mutable -> absl::StatusOr<Progress> {
    if (rpc->cancelled()) return absl::CancelledError();
    SUREFOOT_ASSIGN_OR_RETURN(const Progress progress, reader.ReadMore(database));
    if (progress == Progress::kSome) return progress;
    if (!reader.run()) return RunNotFound(id);
    if (!reader.run()->has_result()) SUREFOOT_TRY(AddRunningStep(database, *reader.run()));
    v1::GetRunResponse response;
    *response.mutable_run() = *std::move(reader.run());
    rpc->Send(response);
    return progress;
  };
  backend.store.RunInPortions(Lane::kBulkRead, std::move(read),
                              [rpc](const absl::Status& status) { rpc->Finish(status); });
}

void CancelRun(Backend& backend, const v1::CancelRunRequest& request, const RpcPtr& rpc) {
  const std::string& id = request.run_id();
  const auto reply = [rpc](const absl::Status& status) {
    if (status.ok()) rpc->Send(v1::CancelRunResponse());
    rpc->Finish(status);
  };
  if (const std::shared_ptr<LiveRun> live = backend.runs.Find(id)) {
    return live->Cancel(reply);
  }
  FindInstanceOfRun(backend, id, rpc, [&backend, id, reply](const std::string& instance) {
    CancelStoredRun(backend.run_context, instance, id, reply);
  });
}

void ResolveStep(Backend& backend, v1::ResolveStepRequest request, const RpcPtr& rpc) {
  const std::string id = request.run_id();
  FindInstanceOfRun(
      backend, id, rpc,
      [&backend, request = std::move(request), rpc](const std::string& instance) mutable {
        backend.instances.Submit(instance,
                                 std::make_unique<Resolving>(backend, std::move(request), rpc));
      });
}

}  // namespace surefoot::server
