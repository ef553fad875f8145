#include "server/runs/live_run.h"

#include <algorithm>

#include "planner/base/error.h"
#include "server/instances/status.h"
#include "server/runs/run_operation.h"

namespace surefoot::server {
namespace {

constexpr size_t kLightPlanBytes = 64 << 10;

size_t ValuesIn(const Event::Kind& event) {
  const auto* sent = std::get_if<Event::AgentSent>(&event);
  if (sent == nullptr) return 0;
  const v1::AgentMessage& message = *sent->message;
  return message.measurement().state().size() + message.action_result().state().size() +
         message.report().state().size();
}

}  // namespace

// Takes one event of a run that has begun.
class LiveRun::Advancing final : public RunOperation {
 public:
  Advancing(std::shared_ptr<LiveRun> live, Event::Kind event, Done done)
      : RunOperation(std::move(live)), event_{.kind = std::move(event)}, done_(std::move(done)) {}

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (live_->closed_) return Decision();
    SUREFOOT_TRY(live_->CheckStillOurs(view.instance));
    RunState state = *live_->state_;
    const RunState::News news = state.CatchUp(view.instance);
    // Another server has taken a CancelRun, which comes before whatever else has happened.
    event_.cancelled = view.instance->head.run_cancelled;
    if (!news.fit.ok()) event_.kind = Event::Interrupt{news.fit};
    event_.time = live_->context_.server.runtime.Now();
    event_.agent_gone = live_->channel_->broken();
    absl::StatusOr<Decision> decision = Take(*live_->run_, state, news.changed, event_);
    if (!decision.ok()) {  // The instance has no room for the agent's report.
      event_.kind = Event::Interrupt{decision.status()};
      decision = Take(*live_->run_, std::move(state), news.changed, event_);
    }
    if (SendsLargePlan()) answer_weight_ = Weight::kHeavy;
    return decision;
  }

  void Finish(Mailbox& mailbox, const absl::Status& status) override {
    if (!live_->closed_) Conclude(mailbox, status);
    if (done_) done_(status);
    if (!live_->closed_) return;
    for (Done& done : std::exchange(live_->awaiting_end_, {})) done(status);
  }

  Weight decision_weight(const InstanceView& view) const override {
    if (live_->closed_ || !view.instance) return Weight::kLight;
    const bool may_store_large_plan = live_->has_large_plan_ && !live_->run_->recorded;
    if (SendsLargePlan() || may_store_large_plan || ValuesIn(event_.kind) > kLightValues) {
      return Weight::kHeavy;
    }
    return WeightOf(*view.instance);
  }

  bool tolerates_lag() const override { return true; }

 private:
  bool SendsLargePlan() const {
    return live_->has_large_plan_ && std::holds_alternative<Event::Planned>(event_.kind);
  }

  Event event_;
  Done done_;
};

LiveRun::LiveRun(const RunContext& context, RunAllowance& allowance,
                 std::shared_ptr<RunChannel> channel, v1::RunMode mode, std::string id,
                 absl::AnyInvocable<void()> closed)
    : context_(context),
      loop_(context.server.loop),
      allowance_(allowance),
      channel_(std::move(channel)),
      mode_(mode),
      id_(std::move(id)),
      on_closed_(std::move(closed)) {}

void LiveRun::Open() {
  start_timer_ = loop_.After(context_.server.options.measure_timeout, [self = shared_from_this()] {
    self->Close(Error(v1::ERROR_REASON_INVALID_REQUEST, "the agent sent no Start in time"));
  });
  channel_->OnBroken([self = shared_from_this()] {
    self->loop_.Post([self] {
      self->Interrupt(Error(v1::ERROR_REASON_RUN_INTERRUPTED, "the agent's stream broke"));
    });
  });
  Listen();
}

void LiveRun::Submit(Event::Kind event, Done done) {
  if (closed_ || !instance_) {
    if (done) done(absl::OkStatus());
    return;
  }
  context_.instances.Submit(*instance_, std::make_unique<Advancing>(
                                            shared_from_this(), std::move(event), std::move(done)));
}

void LiveRun::Cancel(Done done) {
  Submit(Event::Cancel(), [this, done = std::move(done)](const absl::Status& status) mutable {
    if (closed_ || !instance_) return done(status);
    awaiting_end_.push_back(std::move(done));
  });
}

void LiveRun::WindDown(const absl::Status& cause) {
  if (!instance_) return Close(cause);
  Submit(Event::WindDown{cause});
}

void LiveRun::Interrupt(const absl::Status& cause) {
  if (!instance_) return Close(cause);
  Submit(Event::Interrupt{cause});
}

void LiveRun::Listen() {
  if (closed_) return;
  channel_->Receive(
      [self = shared_from_this()](absl::StatusOr<std::unique_ptr<v1::AgentMessage>> message) {
        self->loop_.Post([self, message = std::move(message)]() mutable {
          self->OnMessage(std::move(message));
        });
      });
}

void LiveRun::OnMessage(absl::StatusOr<std::unique_ptr<v1::AgentMessage>> message) {
  if (closed_) return;
  if (!message.ok() && !absl::IsOutOfRange(message.status())) return Interrupt(message.status());
  if (!instance_) return OnFirstMessage(message.ok() ? std::move(**message) : v1::AgentMessage());
  if (!message.ok()) return Submit(Event::AgentDone());
  Submit(Event::AgentSent{*std::move(message)}, [this](const absl::Status&) { Listen(); });
}

// Changes to the state can wait for the run's next event, unless it heeds them.
void LiveRun::OnChange(const InstancePtr& now) {
  if (!CheckStillOurs(now).ok() || now->head.run_cancelled) return Submit(Event::Cancel());
  if (run_->HeedsChanges()) Submit(Event::Changed());
}

// Another server's run, which could not see this one, may have come first.
absl::Status LiveRun::CheckUnclaimed(const Instance& instance) const {
  if (instance.head.id != state_->instance()->head.id) return InstanceNotFound(*instance_);
  SUREFOOT_TRY(CheckMayRun(instance.head, run_->spec->header));
  if (instance.head.run_id == id_) return absl::OkStatus();  // Its first write is just done.
  if (!instance.head.run_id.empty()) return RunInProgress(*instance_, instance.head.run_id);
  return CheckNoBlockingDoubt(instance.doubts());
}

absl::Status LiveRun::CheckStillOurs(const InstancePtr& instance) const {
  if (instance && !run_->recorded) return CheckUnclaimed(*instance);
  if (instance && instance->head.run_id == id_) return absl::OkStatus();
  return Error(v1::ERROR_REASON_RUN_INTERRUPTED,
               "this server lost its lease or did not answer, and another has ended the run");
}

// The transition's messages have been sent already.
void LiveRun::CarryOut(Transition& transition, Mailbox& mailbox) {
  if (transition.ending) return Close(transition.ending->status, &mailbox);
  if (transition.proceed) {
    channel_->Flush([self = shared_from_this()] {
      self->loop_.Post([self] { self->Submit(Event::Proceed()); });
    });
  } else {
    channel_->Flush(nullptr);
  }
  UpdateTimers(transition);
  if (transition.plan) Plan(*std::move(transition.plan));
}

void LiveRun::UpdateTimers(const Transition& transition) {
  const auto cancel_if_needless = [&](const auto& timer) {
    if (run_->Awaits(timer.first)) return false;
    loop_.Cancel(timer.second);
    return true;
  };
  timers_.erase(std::remove_if(timers_.begin(), timers_.end(), cancel_if_needless), timers_.end());
  for (const Timer& timer : transition.timers) {
    // Close cancels the timer, so `this` is safe.
    const auto fire = [this, id = timer.id] { Submit(Event::TimedOut{id}); };
    timers_.emplace_back(timer.id, loop_.After(timer.delay, fire));
  }
}

void LiveRun::Plan(PlanOrder order) {
  const auto deliver = [self = shared_from_this()](absl::StatusOr<Itinerary> found) {
    if (!found.ok()) {
      return self->loop_.Post([self, error = found.status()] { self->Interrupt(error); });
    }
    const size_t bytes = found->plan.ByteSizeLong();
    self->loop_.Post([self, bytes, plan = std::make_shared<const Itinerary>(*std::move(found))] {
      if (self->closed_) return;
      const absl::Status room =
          self->allowance_.Resize(self->held_bytes_, self->start_bytes_ + bytes);
      if (!room.ok()) return self->Interrupt(room);
      self->has_large_plan_ = bytes > kLightPlanBytes;
      self->Submit(Event::Planned{plan});
    });
  };
  context_.searches.Submit({.role = state_->role(),
                            .state = state_->state(),
                            .order = std::move(order),
                            .sole_user = state_->instance()->sole_user(),
                            .unwanted = [this] { return closed_.load(); },
                            .done = deliver});
}

// Once Start has come, only an operation's Finish may call it, with its mailbox.
void LiveRun::Close(const absl::Status& status, Mailbox* mailbox) {
  if (closed_.exchange(true)) return;
  const std::shared_ptr<LiveRun> alive = shared_from_this();
  loop_.Cancel(start_timer_);
  for (const auto& [id, timer] : timers_) loop_.Cancel(timer);
  allowance_.Resize(held_bytes_, 0).IgnoreError();  // It only shrinks.
  channel_->Close(status);
  if (mailbox != nullptr && mailbox->view().local_run == id_) {
    mailbox->set_local_run("");
    context_.instances.RemoveWatcher(*instance_, *this);
  }
  on_closed_();
}

}  // namespace surefoot::server
