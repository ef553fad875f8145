// The part of a live run that deals with its Start.

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/late_reports.h"
#include "server/instances/status.h"
#include "server/runs/offer.h"
#include "server/runs/run_operation.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

// A replay is held in memory whole.
constexpr RunReader::Detail kReplayDetail = {.bytes = 16 << 20, .final_state = true};

}  // namespace

// Refuses a Start, replays the run that it repeats, or begins a new one.
class LiveRun::Starting final : public RunOperation {
 public:
  Starting(std::shared_ptr<LiveRun> live, v1::Start start)
      : RunOperation(std::move(live)), start_(std::move(start)) {}

  void Prepare(const InstanceView& view, Operation::Done done) override {
    repeated_.reset();
    if (!view.instance) return done(InstanceNotFound(view.name));
    const RunContext& context = live_->context_;
    // A change of the role can only know of a run that is stored. One may also have come while the
    // instance was loaded.
    const std::string& role = view.instance->head.role;
    must_be_stored_ = context.role_changes.IsChanging(role) ||
                      context.server.catalog.FindRole(role) != view.instance->role;
    if (start_.request_id().empty()) return done(absl::OkStatus());
    // SQLite's reader drops its page cache at each commit.
    context.server.store.Run(
        context.server.store.shared() ? Lane::kRead : Lane::kWrite,
        [this, instance = view.instance->head.id](Database& database) {
          return FindRunByRequest(database, instance, start_.request_id());
        },
        [this, &view,
         done = std::move(done)](const absl::StatusOr<std::optional<std::string>>& id) mutable {
          if (!id.ok() || !*id || **id == view.instance->head.run_id) return done(id.status());
          ReadRepeatedRun(**id, std::move(done));
        });
  }

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    transition_.reset();
    const Instance& instance = *view.instance;
    if (const v1::Run* earlier = repeated_run()) {
      if (earlier->mode() != live_->mode_) {
        return Error(
            v1::ERROR_REASON_INVALID_REQUEST,
            absl::StrCat("the request_id was used with the other RPC, for run ", earlier->id()));
      }
      if (!earlier->has_end_time()) return RunInProgress(view.name, earlier->id());
      answer_weight_ = Weight::kHeavy;
      return Decision();
    }
    if (!view.run_id().empty()) return RunInProgress(view.name, view.run_id());

    const ServerContext& server = live_->context_.server;
    const absl::Time now = server.runtime.Now();
    const Offer* const offer = live_->channel_->offer();
    if (offer != nullptr) SUREFOOT_TRY(CheckOfferStands(*offer, instance.head, now));
    SUREFOOT_ASSIGN_OR_RETURN(RunSpec spec, ReadSpec(instance));
    spec.header.set_id(live_->id_);
    SUREFOOT_TRY(CheckMayRun(instance.head, spec.header));
    spec.served = offer != nullptr;
    spec.header.set_role_version(instance.head.role_version);
    WriteTime(now, *spec.header.mutable_start_time());
    spec.agent_has_state = start_.state_etag() == EtagOf(instance.head);
    spec.has_lost_objects = instance.head.last_removal > 0;
    spec.record_idle_run |= must_be_stored_;
    // Nor can other servers, or a change that comes while a worker decides.
    spec.claims_by_record = server.store.shared() || decision_weight(view) == Weight::kHeavy;
    spec.measure_timeout = server.options.measure_timeout;
    return Take(Run(std::move(spec)), RunState(view.instance), {},
                {.kind = Event::Begin(), .time = now});
  }

  void Answer(const InstanceView& view) override {
    if (transition_) return RunOperation::Answer(view);
    for (v1::ServiceMessage& message : Replay(*repeated_run())) live_->channel_->Send(message);
    repeated_.reset();
  }

  void Finish(Mailbox& mailbox, const absl::Status& status) override {
    if (status.ok() && !transition_) return live_->Close(status, &mailbox);
    if (status.ok()) {
      mailbox.set_local_run(live_->id_);
      mailbox.AddWatcher(*live_);
    }
    Conclude(mailbox, status);
    live_->Listen();
  }

  Weight decision_weight(const InstanceView& view) const override {
    constexpr size_t kLightOptionsBytes = 4 << 10;
    const bool large = start_.state().size() + start_.steps().steps().size() > kLightValues ||
                       start_.options().ByteSizeLong() > kLightOptionsBytes;
    return large ? Weight::kHeavy : WeightOf(*view.instance);
  }

 private:
  absl::StatusOr<RunSpec> ReadSpec(const Instance& instance) const {
    const World& world = instance.world();
    const auto read = [&](const v1::Start& start) {
      return ReadStart(start, live_->mode_, world, instance.goals, instance.doubts());
    };
    if (instance.head.last_removal == 0) return read(start_);
    v1::Start start = start_;
    *start.mutable_state() = HasRemovedObjectsSince(start.state_etag(), instance.head)
                                 ? WithoutAbsentObjects(start.state(), world)
                                 : instance.WithoutRemovedReadings(start.state(), start.sensors());
    return read(start);
  }

  void ReadRepeatedRun(const std::string& id, Operation::Done done) {
    repeated_.emplace(id, kReplayDetail);
    live_->context_.server.store.RunInPortions(
        Lane::kBulkRead, [this](Database& database) { return repeated_->ReadMore(database); },
        std::move(done));
  }

  const v1::Run* repeated_run() {
    return repeated_ && repeated_->run() ? &*repeated_->run() : nullptr;
  }

  v1::Start start_;
  bool must_be_stored_ = false;
  std::optional<RunReader> repeated_;
};

void LiveRun::OnFirstMessage(v1::AgentMessage message) {
  loop_.Cancel(start_timer_);
  if (!message.has_start()) {
    return Close(Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE, "the first message must be Start"));
  }
  start_bytes_ = message.start().options().ByteSizeLong() + message.start().steps().ByteSizeLong();
  if (const absl::Status room = allowance_.Resize(held_bytes_, start_bytes_); !room.ok()) {
    return Close(room);
  }
  instance_ = message.start().instance();
  context_.instances.Submit(
      *instance_,
      std::make_unique<Starting>(shared_from_this(), std::move(*message.mutable_start())));
}

}  // namespace surefoot::server
