#include "server/runs/live_run.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "server/services/backend.h"
#include "server/store/run_table.h"
#include "server/telemetry/log.h"
#include "surefoot/v1/planner_service.pb.h"

namespace surefoot::server {

// Takes one event through the machine.
class LiveRun::Stepping final : public Operation {
 public:
  Stepping(std::shared_ptr<LiveRun> live, Event event, Done done)
      : live_(std::move(live)), event_(std::move(event)), done_(std::move(done)) {}

  absl::Status Decide(Resident& resident, std::optional<InstanceWrite>& write) override {
    if (live_->closed_) return absl::OkStatus();
    effects_ =
        event_(*live_->run_, {absl::Now(), resident.instance->doubts, live_->rpc_->cancelled()});
    write = live_->WriteFor(effects_, *resident.instance);
    return absl::OkStatus();
  }

  void Retract() override {
    live_->writing_ = false;
    live_->run_->Undo();
  }

  void Finish(Resident& resident, const absl::Status& status) override {
    live_->writing_ = false;
    if (!status.ok()) live_->Close(status);
    if (!live_->closed_) live_->CarryOut(effects_, *resident.instance);
    if (done_) done_(status);
  }

  bool tolerates_lag() const override { return true; }

 private:
  std::shared_ptr<LiveRun> live_;
  Event event_;
  Done done_;
  Effects effects_;
};

LiveRun::LiveRun(Backend& backend, RpcPtr rpc, v1::RunMode mode, std::string id)
    : backend_(backend), rpc_(std::move(rpc)), mode_(mode), id_(std::move(id)) {}

void LiveRun::Open() {
  timer_ = backend_.loop.After(backend_.options.measure_timeout, [self = shared_from_this()] {
    self->Close(Error(v1::ERROR_REASON_INVALID_REQUEST, "the agent sent no Start in time"));
  });
  rpc_->OnCancel([self = shared_from_this()] {
    self->backend_.loop.Post([self] {
      self->Interrupt(Error(v1::ERROR_REASON_RUN_INTERRUPTED, "the agent's stream broke"));
    });
  });
  Listen();
}

void LiveRun::Cancel(Done done) {
  Submit([](Run& run, const Moment& moment) { return run.Cancel(moment); }, std::move(done));
}

void LiveRun::WindDown(const absl::Status& cause) {
  if (instance_.empty()) return Close(cause);
  Submit([cause](Run& run, const Moment& moment) { return run.WindDown(cause, moment); });
}

void LiveRun::Interrupt(const absl::Status& cause) {
  if (instance_.empty()) return Close(cause);
  Submit([cause](Run& run, const Moment& moment) { return run.Interrupt(cause, moment); });
}

// The two RPCs' envelopes have the same wire format, so Think's serve for both.
void LiveRun::Listen() {
  if (closed_) return;
  Receive<v1::ThinkRequest>(*rpc_, [self = shared_from_this()](auto request) {
    absl::StatusOr<v1::AgentMessage> message;
    if (request.ok()) {
      message = std::move(*request->mutable_message());
    } else {
      message = request.status();
    }
    self->backend_.loop.Post(
        [self, message = std::move(message)]() mutable { self->OnMessage(std::move(message)); });
  });
}

void LiveRun::OnMessage(absl::StatusOr<v1::AgentMessage> message) {
  if (closed_) return;
  if (!message.ok() && !absl::IsOutOfRange(message.status())) return Interrupt(message.status());
  if (!run_) return OnFirstMessage(std::move(message).value_or(v1::AgentMessage()));
  if (!message.ok()) return Submit([](Run& run, const Moment& at) { return run.OnAgentDone(at); });
  Submit([message = *std::move(message)](
             Run& run, const Moment& at) { return run.OnAgentMessage(message, at); },
         [this](const absl::Status&) { Listen(); });
}

void LiveRun::Submit(Event event, Done done) {
  if (closed_ && !done) return;
  backend_.instances.Submit(
      instance_, std::make_unique<Stepping>(shared_from_this(), std::move(event), std::move(done)));
}

std::optional<InstanceWrite> LiveRun::WriteFor(Effects& effects, const Instance& instance) {
  if (!effects.records) return std::nullopt;
  writing_ = true;
  InstanceWrite write = instance.NextWrite();
  write.any_role_version = true;
  write.head.run_id = effects.close ? "" : id_;
  write.head.run_owner = backend_.instances.self();
  write.head.dispatch = effects.records->dispatch;
  write.live_run_changed = write.head.run_id != instance.head.run_id;
  AddChanges(effects.state, *world_, write);
  write.run_id = id_;
  write.run = std::move(effects.records);
  return write;
}

void LiveRun::CarryOut(Effects& effects, const Instance& instance) {
  if (effects.close) LogEnding(*effects.close);
  for (v1::ServiceMessage& message : effects.messages) {
    // Under another version of the role, the run has not seen the whole state.
    if (message.has_result() && instance.state.shared_world() == world_) {
      message.set_state_etag(EtagOf(instance.head));
    }
    Send(message);
  }
  if (effects.close) {
    ended_in_store_ = true;
    return Close(effects.close->status);
  }
  if (effects.proceed) {
    ProceedOnceWritten();
  } else {
    rpc_->Flush(nullptr);
  }
  if (!effects.plan && !effects.answer_within) return;

  backend_.loop.Cancel(timer_);
  ++waits_;
  if (effects.plan) return Plan(*std::move(effects.plan));
  // Close cancels the timer, and a queued event keeps the run alive, so `this` is safe.
  timer_ = backend_.loop.After(*effects.answer_within, [this, wait = waits_] {
    Submit([this, wait](Run& run, const Moment& moment) {
      return wait == waits_ ? run.OnTimeout(moment) : Effects();
    });
  });
}

void LiveRun::ProceedOnceWritten() {
  rpc_->Flush([self = shared_from_this()] {
    self->backend_.loop.Post([self] {
      self->Submit([](Run& run, const Moment& moment) { return run.Proceed(moment); });
    });
  });
}

void LiveRun::Plan(PlanOrder order) {
  const auto deliver = [self = shared_from_this()](absl::StatusOr<Itinerary> found) {
    if (!found.ok()) {
      return self->backend_.loop.Post([self, error = found.status()] { self->Interrupt(error); });
    }
    self->backend_.loop.Post([self, plan = std::make_shared<const Itinerary>(*std::move(found))] {
      self->Submit([plan](Run& run, const Moment& at) { return run.OnItinerary(plan, at); });
    });
  };
  backend_.searches.Submit({.role = role_,
                            .state = run_->state(),
                            .order = std::move(order),
                            .unwanted = [this] { return closed_.load(); },
                            .done = deliver});
}

// The envelope only borrows the message: to make another, even an empty one, is not cheap.
void LiveRun::Send(v1::ServiceMessage& message) {
  v1::ThinkResponse response;
  response.unsafe_arena_set_allocated_message(&message);
  rpc_->Send(response);
  response.unsafe_arena_release_message();
}

void LiveRun::LogEnding(const Ending& ending) const {
  backend_.metrics.CountRun(mode_, ending.failure, ending.replans);
  const bool failed = ending.failure != v1::FAILURE_UNSPECIFIED;
  Log(failed || ending.steps > 0 ? LogLevel::kInfo : LogLevel::kDebug, "run ended",
      {{"run_id", id_},
       {"trace_id", rpc_->caller().trace_id},
       {"instance", instance_},
       {"role", run_->header().role()},
       {"steps", ending.steps},
       {"failure", failed ? v1::Failure_Name(ending.failure) : ""},
       {"detail", ending.message}});
}

void LiveRun::Close(const absl::Status& status) {
  if (closed_.exchange(true)) return;
  const std::shared_ptr<LiveRun> alive = shared_from_this();
  backend_.loop.Cancel(timer_);
  rpc_->Finish(status);
  if (Resident* resident = std::exchange(resident_, nullptr)) {
    resident->local_run.clear();
    backend_.instances.Forget(instance_, *this);
  }
  // If the store failed, it may still show the run as live. A visit ends it there.
  if (run_ && run_->recorded() && !ended_in_store_) backend_.instances.Visit(instance_);
  backend_.runs.Remove(id_);
}

void LiveRun::OnChange(const Instance* now, std::span<const NamedValue> changed) {
  if (writing_) return;
  if (now == nullptr || (run_->recorded() && now->head.run_id != id_)) return EndedElsewhere();
  if (const absl::Status status = TakeInObjects(*now); !status.ok()) return Close(status);
  for (const NamedValue& value : changed) {
    if (std::optional<Change> change = Locate(value, *world_)) {
      run_->OnOutsideChange(*std::move(change));
    }
  }
}

// A guard that says "all" must see an object from the moment that its addition is acknowledged.
absl::Status LiveRun::TakeInObjects(const Instance& instance) {
  const size_t count = instance.CountOwnObjects();
  if (std::exchange(own_objects_, count) == count) return absl::OkStatus();
  absl::StatusOr<std::shared_ptr<const World>> model = instance.state.shared_world();
  if (instance.role != role_) {
    model = World::Create(role_->role, FromMessage(instance.definition.objects()));
  }
  if (!model.ok()) {
    return Error(v1::ERROR_REASON_RUN_INTERRUPTED,
                 absl::StrCat("the run's version of the role has no place for the new objects: ",
                              model.status().message()));
  }
  world_ = *std::move(model);
  run_->OnMoreObjects(world_);
  return absl::OkStatus();
}

// Another server has ended the run: on CancelRun, or because this one's lease ran out.
void LiveRun::EndedElsewhere() {
  ended_in_store_ = true;
  const std::optional<v1::Run> stored =
      ReadRun(backend_.database, id_, {.bytes = 1 << 20}).value_or(std::nullopt);
  if (!stored || stored->result().failure() != v1::FAILURE_CANCELLED) {
    return Close(Error(v1::ERROR_REASON_RUN_INTERRUPTED,
                       "this server lost its lease, and another has ended the run"));
  }
  for (v1::ServiceMessage& message : Replay(*stored)) {
    if (message.has_result() || message.step_result().status() == v1::STEP_STATUS_IN_DOUBT) {
      Send(message);
    }
  }
  Close(absl::OkStatus());
}

}  // namespace surefoot::server
