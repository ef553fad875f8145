// A Maintain on a Work stream: says when one instance's next run is due.

#include <algorithm>
#include <functional>
#include <utility>

#include "planner/base/error.h"
#include "server/instances/status.h"
#include "server/runs/maintain_pacer.h"
#include "server/services/backend.h"
#include "server/services/requests.h"
#include "server/services/subscription.h"

namespace surefoot::server {
namespace {

// The same Start would be refused again.
bool WillLast(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
         (absl::IsResourceExhausted(status) && !IsTransient(status));
}

class Maintain final : public Subscription,
                       private InstanceWatcher,
                       public std::enable_shared_from_this<Maintain> {
 public:
  Maintain(WorkStream& stream, int64_t number, std::string instance, MaintainPacer pacer)
      : Subscription(stream, number), name_(std::move(instance)), pacer_(std::move(pacer)) {}

  void Begin() {
    stream_->Add(number_, shared_from_this());
    const auto found = [self = shared_from_this()](const absl::StatusOr<InstancePtr>& instance) {
      if (!instance.ok()) return self->Stop(instance.status());
      if (self->stopped()) return self->OnStop();
      self->OnChange(*instance);
      self->AssignRun();
    };
    backend_.instances.Get(name_, found, this);
  }

 private:
  class AssignedRun;
  enum class Phase : uint8_t { kRunning, kResting, kPausing };

  void AssignRun();

  bool OnFrame(v1::AgentFrame& frame) override {
    if (frame.has_wake()) OnNews();
    return frame.has_wake();
  }

  void OnStop() override {
    backend_.loop.Cancel(timer_);
    backend_.instances.RemoveWatcher(name_, *this);
  }

  void OnChange(const InstancePtr& now) override {
    const std::shared_ptr<Maintain> alive = shared_from_this();
    if (!now) return Stop(InstanceNotFound(name_));
    const InstancePtr before = std::exchange(latest_, now);
    const InstanceHead& head = now->head;
    if (head.standing->code == v1::STATUS_CODE_FINISHED) return Stop(InstanceFinished(name_));
    if (phase_ != Phase::kResting) return;
    const bool made_ready =
        head.standing->code == v1::STATUS_CODE_READY && head.revision != before->head.revision;
    if (made_ready || head.state_revision != before->head.state_revision ||
        head.role_etag != before->head.role_etag) {
      OnNews();
    }
  }

  void OnNews() {
    has_news_ = true;
    if (phase_ == Phase::kResting) AssignAfter(absl::ZeroDuration(), Phase::kPausing);
  }

  void OnRunEnded(int64_t number, const MaintainedRun& run, bool saw_late_changes,
                  const absl::Status& status) {
    if (WillLast(status)) Stop(status);
    OnAssignmentEnded(number);
    if (stopped()) return;
    constexpr uint64_t kSteps = 1'000;
    const uint64_t draw = static_cast<uint64_t>(backend_.ids.NewRandomNumber()) % kSteps;
    const MaintainPacer::Next next = pacer_.After(run, static_cast<double>(draw) / kSteps);
    if (next.kind == MaintainPacer::Next::Kind::kPause) {
      return AssignAfter(next.length, Phase::kPausing);
    }
    if (has_news_ || saw_late_changes) return AssignAfter(absl::ZeroDuration(), Phase::kPausing);
    const absl::Duration left = latest_->head.standing->until - backend_.runtime.Now();
    AssignAfter(left > absl::ZeroDuration() ? std::min(next.length, left) : next.length,
                Phase::kResting);
  }

  // OnStop cancels the timer, so `this` is safe.
  void AssignAfter(absl::Duration delay, Phase meanwhile) {
    phase_ = meanwhile;
    backend_.loop.Cancel(timer_);
    timer_ = backend_.loop.After(delay, [this] { AssignRun(); });
  }

  const std::string name_;
  MaintainPacer pacer_;
  InstancePtr latest_;
  Phase phase_ = Phase::kPausing;
  bool has_news_ = false;  // Since the last Assignment.
  EventLoop::Timer timer_;
};

class Maintain::AssignedRun final : public WorkRun {
 public:
  AssignedRun(std::shared_ptr<Maintain> maintain, int64_t number)
      : WorkRun(*maintain->stream_, number), maintain_(std::move(maintain)), channel_(number) {
    run_.start = maintain_->backend_.runtime.Uptime();
  }

 private:
  absl::Status Admit(v1::Start& start) override {
    const auto& brought = start.options().goals();
    run_.has_needs =
        brought.empty()
            ? std::ranges::any_of(maintain_->latest_->own_or_role_goals(),
                                  [](const Goal& goal) { return goal.when.has_value(); })
            : std::any_of(brought.begin(), brought.end(),
                          [](const v1::Goal& goal) { return !goal.when().empty(); });
    return SetInstance(maintain_->name_, start);
  }

  void OnSend(const v1::ServiceMessage& message) override {
    constexpr size_t kMostCalls = 1'024;
    // What comes after Started may have been too late for the plan.
    saw_late_changes_ |=
        !message.has_started() && (!message.changes().empty() || message.has_objects());
    if (message.has_run_action() && run_.calls.size() < kMostCalls) {
      run_.calls.push_back(std::hash<std::string>()(CallText(message.run_action())));
    }
    run_.stopped_body |= message.step_result().status() == v1::STEP_STATUS_STOPPED;
    if (!message.has_result()) return;
    run_.has_result = true;
    run_.failure = message.result().failure();
    for (const v1::GoalOutcome& goal : message.result().goals()) {
      run_.left_goals |= !goal.holds() && (goal.verdict() == v1::VERDICT_DEFERRED ||
                                           goal.verdict() == v1::VERDICT_INACTIVE);
    }
  }

  void OnClosed(const absl::Status& status) override {
    run_.end = maintain_->backend_.runtime.Uptime();
    // An agent that was too slow to start may do better next time.
    const bool heard = !first_message_pending();
    maintain_->OnRunEnded(channel_, run_, saw_late_changes_, heard ? status : absl::OkStatus());
  }

  const std::shared_ptr<Maintain> maintain_;
  const int64_t channel_;
  MaintainedRun run_;
  bool saw_late_changes_ = false;
};

void Maintain::AssignRun() {
  if (stopped()) return;
  phase_ = Phase::kRunning;
  has_news_ = false;
  const int64_t number = stream_->NewNumber();
  OpenAssignment(number, {}, std::make_shared<AssignedRun>(shared_from_this(), number));
}

}  // namespace

void OpenMaintain(WorkStream& stream, int64_t number, const v1::Maintain& request) {
  absl::StatusOr<MaintainPacer> pacer = MaintainPacer::Create(request);
  absl::Status valid = CheckName(request.instance(), "instance");
  valid.Update(pacer.status());
  if (!valid.ok()) return stream.End(number, valid);
  std::make_shared<Maintain>(stream, number, request.instance(), *std::move(pacer))->Begin();
}

}  // namespace surefoot::server
