// The part of a live run that deals with its Start.

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "server/runs/live_run.h"
#include "server/services/backend.h"
#include "server/services/requests.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

// A replay is held in memory whole.
constexpr RunDetail kReplayDetail = {.bytes = 16 << 20, .final_state = true};

}  // namespace

// Refuses a Start, replays the run that it repeats, or begins a new one.
class LiveRun::Starting final : public Operation {
 public:
  Starting(std::shared_ptr<LiveRun> live, v1::Start start)
      : live_(std::move(live)), start_(std::move(start)) {}

  absl::Status Decide(Resident& resident, std::optional<InstanceWrite>& write) override {
    if (!resident.instance) return InstanceNotFound(resident.name);
    const Instance& instance = *resident.instance;
    SUREFOOT_TRY(FindRepeatedRun(instance));
    if (repeated_ && repeated_->has_end_time()) return absl::OkStatus();
    if (!resident.run_id().empty()) return RunInProgress(resident.name, resident.run_id());

    absl::StatusOr<RunSpec> spec =
        ReadStart(start_, live_->mode_, instance.world(), instance.goals, instance.doubts);
    SUREFOOT_TRY(spec.status());
    spec->header.set_id(live_->id_);
    spec->header.set_role_version(instance.head.role_version);
    spec->agent_has_state = start_.state_etag() == EtagOf(instance.head);
    // Other servers can only know of a run that is stored.
    spec->record_idle_run |= live_->backend_.database.shared();
    spec->measure_timeout = live_->backend_.options.measure_timeout;

    live_->role_ = instance.role;
    live_->world_ = instance.state.shared_world();
    live_->own_objects_ = instance.CountOwnObjects();
    live_->run_.emplace(*std::move(spec), instance.state);
    effects_ = live_->run_->Begin({absl::Now(), instance.doubts});
    write = live_->WriteFor(effects_, instance);
    if (write) write->any_role_version = false;
    return absl::OkStatus();
  }

  void Retract() override { live_->run_.reset(); }

  void Finish(Resident& resident, const absl::Status& status) override {
    live_->writing_ = false;
    if (!status.ok()) return live_->Close(status);
    if (!live_->run_) {
      for (v1::ServiceMessage& message : Replay(*repeated_)) live_->Send(message);
      return live_->Close(absl::OkStatus());
    }
    live_->resident_ = &resident;
    resident.local_run = live_->id_;
    resident.observers.push_back(live_.get());
    live_->CarryOut(effects_, *resident.instance);
    live_->Listen();
  }

 private:
  absl::Status FindRepeatedRun(const Instance& instance) {
    if (start_.request_id().empty()) return absl::OkStatus();
    Database& database = live_->backend_.database;
    const absl::StatusOr<std::string> id =
        FindRunByRequest(database, instance.head.id, start_.request_id());
    if (!id.ok() || id->empty() || *id == instance.head.run_id) return id.status();
    absl::StatusOr<std::optional<v1::Run>> run = ReadRun(database, *id, kReplayDetail);
    SUREFOOT_TRY(run.status());
    repeated_ = *std::move(run);
    if (repeated_ && repeated_->mode() != live_->mode_) {
      return Error(v1::ERROR_REASON_INVALID_REQUEST,
                   absl::StrCat("the request_id was used with the other RPC, for run ", *id));
    }
    return absl::OkStatus();
  }

  std::shared_ptr<LiveRun> live_;
  v1::Start start_;
  std::optional<v1::Run> repeated_;
  Effects effects_;
};

void LiveRun::OnFirstMessage(v1::AgentMessage message) {
  backend_.loop.Cancel(timer_);
  if (!message.has_start()) {
    return Close(Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE, "the first message must be Start"));
  }
  v1::Start& start = *message.mutable_start();
  absl::Status named = CheckName(start.instance(), "instance");
  named.Update(CheckNameIfGiven(start.request_id(), "request_id"));
  if (!named.ok()) return Close(named);
  instance_ = start.instance();
  backend_.instances.Submit(instance_,
                            std::make_unique<Starting>(shared_from_this(), std::move(start)));
}

}  // namespace surefoot::server
