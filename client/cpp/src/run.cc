#include "client/cpp/src/run.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"

namespace surefoot::client {
namespace {

constexpr size_t kMostErrorBytes = 4096;
constexpr size_t kMostOutputBytes = 64 * 1024;
constexpr absl::Duration kHoldPeriod = absl::Seconds(2);

// Coming before Started, such an error proves that the service wrote nothing.
bool IsRefusal(const absl::Status& status) {
  const v1::ErrorReason reason = ReasonOf(status);
  return reason != v1::ERROR_REASON_UNSPECIFIED && reason != v1::ERROR_REASON_INTERNAL &&
         reason != v1::ERROR_REASON_RUN_INTERRUPTED && !IsOutage(status);
}

// The service ended the run without waiting for the agent's answer.
bool CutsShort(const v1::ServiceMessage& message) {
  const v1::Failure failure = message.result().failure();
  return message.step_result().status() == v1::STEP_STATUS_IN_DOUBT ||
         failure == v1::FAILURE_CANCELLED || failure == v1::FAILURE_TIMED_OUT ||
         failure == v1::FAILURE_INTERRUPTED;
}

v1::ActionResult ResultOf(int step, const absl::Status& status, const std::string& output) {
  v1::ActionResult result = OutcomeOf(status);
  result.set_step(step);
  if (!status.ok()) result.set_error(ValidPrefix(Describe(status), kMostErrorBytes));
  // The service would refuse the whole result, and the outcome matters more than the output.
  if (output.size() <= kMostOutputBytes) {
    result.set_output(output);
  } else if (status.ok()) {
    result.set_error("the output was dropped, being over 64 KiB");
  }
  return result;
}

}  // namespace

Run::Run(Bound& bound, v1::RunMode mode, const RunOptions& options,
         std::span<const v1::StepResult> earlier)
    : bound_(bound),
      mode_(mode),
      options_(options),
      earlier_(earlier),
      attempt_{.id = RandomId()} {}

absl::StatusOr<v1::RunResult> Run::CarryOut(std::shared_ptr<Channel> channel, std::string& etag) {
  if (options_.stop.stop_requested()) return absl::CancelledError("the run was stopped");
  SUREFOOT_CLIENT_TRY(bound_.mirror.Report());
  v1::AgentFrame start = StartFrame(std::exchange(etag, {}));
  ended_cleanly_ = false;
  if (channel) {
    channel->Send(std::move(start));
  } else {
    start.set_mode(mode_);
    channel = bound_.client.work().Open(std::move(start));
  }
  const absl::Cleanup leave = [&] { channel->Abort(); };
  const std::stop_callback on_stop(options_.stop, [&] { channel->Abort(); });
  absl::StatusOr<v1::RunResult> result = Converse(*channel, etag);
  const bool refused = !accepted_ && IsRefusal(result.status());
  if (refused) bound_.mirror.Retract();
  ended_cleanly_ = refused || (result.ok() && !cut_short_);
  return result;
}

bool Run::MayBeFollowed() const {
  if (!accepted_) return true;
  const auto executed = [](const v1::StepResult& step) {
    return step.status() == v1::STEP_STATUS_EXECUTED;
  };
  const bool kept_a_miss = attempt_.result && attempt_.result->outcome() != v1::OUTCOME_SUCCEEDED;
  if (cut_short_ || kept_a_miss || !std::ranges::all_of(steps_, executed)) return false;
  // Only a plan can be made again from where the last one stopped.
  const bool planned = mode_ == v1::RUN_MODE_THINK && !options_.steps;
  return options_.request_id.empty() && (attempt_.last_body == 0 || planned);
}

std::optional<v1::StepResult> Run::RecoveredStep() const {
  if (!attempt_.result) return std::nullopt;
  v1::StepResult row;
  row.set_step(dispatch_.step());
  row.set_action(dispatch_.action());
  *row.mutable_arguments() = dispatch_.arguments();
  row.set_status(v1::STEP_STATUS_EXECUTED);
  row.set_output(attempt_.result->output());
  row.set_idempotency_key(dispatch_.idempotency_key());
  row.set_resolved(true);
  return row;
}

v1::AgentFrame Run::StartFrame(const std::string& etag) const {
  v1::AgentFrame frame;
  v1::Start& start = *frame.mutable_message()->mutable_start();
  start.set_instance(bound_.instance);
  start.set_request_id(options_.request_id);
  start.set_attempt_id(attempt_.id);
  start.set_state_etag(etag);
  start.set_omit_final_state(options_.request_id.empty());  // A replay's is not the mirror's.
  start.set_max_replans(options_.max_replans);
  if (options_.max_wait) *start.mutable_max_wait() = ToMessage(*options_.max_wait);
  *start.mutable_options() = options_.plan;
  if (options_.steps) {
    start.mutable_steps()->mutable_steps()->Add(options_.steps->begin(), options_.steps->end());
  }
  bound_.mirror.NameSensors(*start.mutable_sensors());
  *start.mutable_state() = bound_.mirror.reported();
  return frame;
}

absl::StatusOr<v1::RunResult> Run::Converse(Channel& channel, std::string& etag) {
  while (std::optional<Channel::Received> received = channel.Receive()) {
    v1::ServiceMessage& message = *received->frame.mutable_message();
    SUREFOOT_CLIENT_TRY(TakeIn(message));
    if (message.has_plan() && options_.on_plan) options_.on_plan(message.plan());
    if (message.has_step_result() && options_.on_step) options_.on_step(message.step_result());
    if (message.has_step_result()) steps_.push_back(std::move(*message.mutable_step_result()));
    if (message.has_measure() && !channel.ended()) SUREFOOT_CLIENT_TRY(Measure(channel));
    if (message.has_run_action() && !channel.ended()) {
      dispatch_.Swap(message.mutable_run_action());
      SUREFOOT_CLIENT_TRY(Perform(channel));
    }
    if (message.has_result()) {
      etag = message.state_etag();
      channel.Receive();  // The result stands, whatever befalls the channel.
      return std::move(*message.mutable_result());
    }
  }
  SUREFOOT_CLIENT_TRY(channel.status());
  return absl::AbortedError("the run ended with no result");
}

// A message of any known kind acknowledges the agent's last one, unless it cuts the run short.
absl::Status Run::TakeIn(const v1::ServiceMessage& message) {
  Mirror& mirror = bound_.mirror;
  if (message.has_started()) {
    accepted_ = true;
    if (message.started().replay()) {
      mirror.Retract();
    } else {
      attempt_.run_id = message.started().run_id();
    }
  }
  cut_short_ |= CutsShort(message);
  if (cut_short_) return absl::OkStatus();  // Recovery will load the whole state.
  const State reported = message.objects().complete() ? mirror.reported() : State();
  if (message.kind_case() != v1::ServiceMessage::KIND_NOT_SET) {
    mirror.Confirm();
    attempt_.result.reset();
  }
  if (message.has_objects()) {
    SUREFOOT_CLIENT_TRY(mirror.ApplyObjects(message.objects(), [&](const std::string& name) {
      return reported.contains(name) || message.changes().contains(name);
    }));
  }
  return mirror.Apply(message.changes());
}

absl::Status Run::Measure(Channel& channel) {
  SUREFOOT_CLIENT_TRY(bound_.mirror.Report());
  v1::AgentFrame answer;
  *answer.mutable_message()->mutable_measurement()->mutable_state() = bound_.mirror.reported();
  channel.Send(std::move(answer));
  return absl::OkStatus();
}

absl::Status Run::Perform(Channel& channel) {
  if (std::ranges::count(earlier_, dispatch_.idempotency_key(), &v1::StepResult::idempotency_key)) {
    return absl::AbortedError(
        absl::StrCat(dispatch_.action(), " ran before the connection broke, but shows no effect"));
  }
  attempt_.last_body = dispatch_.step();
  v1::AgentFrame answer;
  v1::ActionResult& result = *answer.mutable_message()->mutable_action_result() = CallBody(channel);
  attempt_.result = result;
  attempt_.needs_report = true;
  if (result.outcome() == v1::OUTCOME_SUCCEEDED) {
    for (const std::string& name : dispatch_.observes()) bound_.mirror.OweIfUnknown(name);
  }
  absl::Status reported = bound_.mirror.Report();
  if (reported.ok()) {
    attempt_.needs_report = false;
    *result.mutable_state() = bound_.mirror.reported();
  } else {
    const std::string cause = absl::StrCat("its report cannot be sent: ", reported.message());
    result = ResultOf(dispatch_.step(), OutcomeUnknown(cause), "");
  }
  channel.Send(std::move(answer));
  return reported;
}

v1::ActionResult Run::CallBody(Channel& channel) {
  const Binding& binding = bound_.binding;
  const auto bound = binding.actions.find(dispatch_.action());
  const int arguments = dispatch_.arguments_size();
  const bool fits =
      bound != binding.actions.end() && bound->second.parameters.value_or(arguments) == arguments;
  const Body& body = fits ? bound->second.body : binding.other_actions;

  const absl::Duration deadline = Uptime() + absl::Seconds(dispatch_.timeout().seconds());
  std::stop_source cancellation;
  std::jthread holder;
  const std::stop_callback on_stop(options_.stop, [&] { cancellation.request_stop(); });
  channel.OnEnd([&](bool cut) {
    if (!cut) return void(cancellation.request_stop());
    holder = std::jthread([&](const std::stop_token& done) {
      Hold(deadline, done, cancellation);
      cancellation.request_stop();
    });
  });
  std::atomic<bool> saw_cancellation = false;
  const bool interruptible = dispatch_.interruptible();
  if (interruptible) channel.OnStopAction(dispatch_.step(), [&] { cancellation.request_stop(); });
  const std::thread::id own_thread = std::this_thread::get_id();
  Context context(dispatch_, bound_.instance, attempt_.run_id, [&](absl::Duration timeout) {
    if (interruptible && std::this_thread::get_id() == own_thread) {
      ReportWakes(channel, timeout, cancellation.get_token());
    } else {
      Sleep(timeout, cancellation.get_token());
    }
    const bool cancelled = cancellation.stop_requested();
    if (cancelled) saw_cancellation = true;
    return cancelled;
  });
  // The role may have been updated since it was bound.
  absl::Status status = body ? Catching([&] { return body(context); })
                             : Failed("the agent has no body for this action");
  channel.OnEnd(nullptr);
  if (interruptible) channel.OnStopAction(dispatch_.step(), nullptr);
  v1::ActionResult result = ResultOf(dispatch_.step(), status, context.output());
  if (!saw_cancellation) return result;
  result.set_may_have_stopped(interruptible);
  if (status.ok() || (interruptible && StatesOutcome(status))) return result;
  // Any other that broke off may have had its effect already, and a failed step would be run again.
  result.set_outcome(interruptible ? v1::OUTCOME_STOPPED : v1::OUTCOME_UNKNOWN);
  return result;
}

// Waits as Sleep does. Only the body's own thread may read the agent, so the two need no lock.
void Run::ReportWakes(Channel& channel, absl::Duration timeout,
                      const std::stop_token& cancellation) {
  const absl::Duration deadline = Uptime() + timeout;
  do {
    if (!bound_.woken.Take(deadline - Uptime(), cancellation)) return;
    // The body's own report will meet the same error.
    if (!bound_.mirror.ReportMidStep().ok()) return void(Sleep(deadline - Uptime(), cancellation));
    v1::AgentFrame frame;
    *frame.mutable_message()->mutable_report()->mutable_state() = bound_.mirror.reported();
    channel.Send(std::move(frame));
  } while (Uptime() < deadline);
}

// Keeps workers from a step whose body has outlived its stream, for as long as it may run.
void Run::Hold(absl::Duration deadline, const std::stop_token& done,
               std::stop_source& cancellation) const {
  v1::RecoverRunRequest request = attempt_.Request(bound_.instance);
  request.set_body_running(true);
  const auto is_ours = [&](const v1::Doubt& doubt) {
    return doubt.run_id() == request.run_id() && doubt.step() == request.last_step_begun();
  };
  while (Uptime() < deadline) {
    v1::RecoverRunResponse response;
    if (!bound_.client.Patient().Call(request, response, done).ok()) {
      cancellation.request_stop();  // The body may well go on until the service is back.
    } else if (std::ranges::none_of(response.instance().doubts(), is_ours)) {
      return;
    }
    if (!Sleep(kHoldPeriod, done)) return;
  }
}

}  // namespace surefoot::client
