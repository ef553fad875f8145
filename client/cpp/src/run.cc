#include "client/cpp/src/run.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "client/cpp/src/attach.h"
#include "client/cpp/src/run_stream.h"
#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

constexpr size_t kMostErrorBytes = 4096;
constexpr size_t kMostOutputBytes = 64 * 1024;

// Coming before Started, such an error proves that the service wrote nothing.
bool IsRefusal(const absl::Status& status) {
  const v1::ErrorReason reason = ReasonOf(status);
  return reason != v1::ERROR_REASON_UNSPECIFIED && reason != v1::ERROR_REASON_INTERNAL &&
         reason != v1::ERROR_REASON_RUN_INTERRUPTED && !absl::IsUnavailable(status);
}

// The service ended the run without waiting for the agent's answer.
bool CutsShort(const v1::ServiceMessage& message) {
  const v1::Failure failure = message.result().failure();
  return message.step_result().status() == v1::STEP_STATUS_IN_DOUBT ||
         failure == v1::FAILURE_CANCELLED || failure == v1::FAILURE_TIMED_OUT ||
         failure == v1::FAILURE_INTERRUPTED;
}

v1::ActionResult ResultOf(int step, const absl::Status& status, const std::string& output) {
  v1::ActionResult result;
  result.set_step(step);
  result.set_outcome(status.ok()                ? v1::OUTCOME_SUCCEEDED
                     : IsOutcomeUnknown(status) ? v1::OUTCOME_UNKNOWN
                                                : v1::OUTCOME_FAILED);
  if (!status.ok()) result.set_error(ValidPrefix(std::string(status.message()), kMostErrorBytes));
  // The service would refuse the whole result, and the outcome matters more than the output.
  if (output.size() <= kMostOutputBytes) {
    result.set_output(output);
  } else if (status.ok()) {
    result.set_error("the output was dropped, being over 64 KiB");
  }
  return result;
}

}  // namespace

Run::Run(const Client& client, const std::string& instance, const Binding& binding, Mirror& mirror,
         const RunOptions& options, std::string fresh_id)
    : client_(client), instance_(instance), binding_(binding), mirror_(mirror), options_(options) {
  if (options.request_id.empty()) attempt_.own_request_id = std::move(fresh_id);
}

absl::StatusOr<v1::RunResult> Run::CarryOut(v1::RunMode mode, std::string& etag) {
  absl::StatusOr<v1::RunResult> result = Converse(mode, etag);
  const bool refused = !accepted_ && IsRefusal(result.status());
  if (refused) mirror_.Retract();
  ended_cleanly_ = refused || (result.ok() && !cut_short_);
  return result;
}

absl::StatusOr<v1::RunResult> Run::Converse(v1::RunMode mode, std::string& etag) {
  v1::AgentMessage start = StartMessage(etag);
  RunStream stream(client_, mode, options_.stop);
  stream.Send(std::move(start));
  for (v1::ServiceMessage message; stream.Receive(message);) {
    SUREFOOT_CLIENT_TRY(TakeIn(message));
    if (message.has_plan() && options_.on_plan) options_.on_plan(message.plan());
    if (message.has_step_result() && options_.on_step) options_.on_step(message.step_result());
    if (message.has_measure()) {
      v1::AgentMessage answer;
      *answer.mutable_measurement()->mutable_state() = mirror_.Report();
      stream.Send(std::move(answer));
    }
    if (message.has_run_action()) {
      if (options_.stop.stop_requested()) return absl::CancelledError("the run was stopped");
      Perform(message.run_action(), stream);
    }
    if (message.has_result()) {
      etag = message.state_etag();
      stream.Finish().IgnoreError();  // The result stands, whatever befalls the status.
      return std::move(*message.mutable_result());
    }
  }
  SUREFOOT_CLIENT_TRY(stream.Finish());
  return absl::InternalError("the run ended with no result");
}

v1::AgentMessage Run::StartMessage(const std::string& etag) {
  v1::AgentMessage message;
  v1::Start& start = *message.mutable_start();
  start.set_instance(instance_);
  start.set_request_id(options_.request_id.empty() ? attempt_.own_request_id : options_.request_id);
  start.set_state_etag(etag);
  start.set_omit_final_state(options_.request_id.empty());  // A replay's is not the mirror's.
  start.set_max_replans(options_.max_replans);
  *start.mutable_options() = options_.plan;
  if (options_.steps) {
    start.mutable_steps()->mutable_steps()->Add(options_.steps->begin(), options_.steps->end());
  }
  *start.mutable_state() = mirror_.Report();
  return message;
}

// A message of any known kind acknowledges the agent's last one, unless it cuts the run short.
absl::Status Run::TakeIn(const v1::ServiceMessage& message) {
  if (message.has_started()) {
    accepted_ = true;
    if (message.started().replay()) {
      mirror_.Retract();
    } else {
      attempt_.run_id = message.started().run_id();
    }
  }
  cut_short_ |= CutsShort(message);
  if (cut_short_) return absl::OkStatus();  // Recovery will load the whole state.
  if (message.kind_case() != v1::ServiceMessage::KIND_NOT_SET) {
    mirror_.Confirm();
    attempt_.unacknowledged.reset();
  }
  SUREFOOT_CLIENT_TRY(mirror_.Apply(message.changes()));
  if (message.has_started()) mirror_.MarkPlanned();
  if (!MayHaveNewObjects(message)) return absl::OkStatus();
  const absl::StatusOr<v1::Instance> instance = FetchInstance(client_, instance_);
  return instance.ok() ? mirror_.LoadObjects(*instance) : instance.status();
}

// The stream does not carry the objects that others add, but it shows signs of them.
bool Run::MayHaveNewObjects(const v1::ServiceMessage& message) const {
  if (message.has_started()) return !mirror_.objects().empty() && !message.changes().empty();
  return std::ranges::any_of(message.run_action().arguments(),
                             [this](const std::string& name) { return !mirror_.HasObject(name); });
}

void Run::Perform(const v1::RunAction& dispatch, RunStream& stream) {
  attempt_.last_body = dispatch.step();
  const auto bound = binding_.actions.find(dispatch.action());
  const bool fits =
      bound != binding_.actions.end() &&
      bound->second.parameters.value_or(dispatch.arguments_size()) == dispatch.arguments_size();
  const Body& body = fits ? bound->second.body : binding_.other_actions;
  std::atomic<bool> saw_cancellation = false;
  Context context(dispatch, [&](absl::Duration timeout) {
    const bool ended = stream.WaitForMessage(timeout);
    if (ended) saw_cancellation = true;
    return ended;
  });
  // The role may have been updated since Attach checked it.
  absl::Status status = body ? Catching([&] { return body(context); })
                             : absl::NotFoundError("the agent has no body for this action");
  // A body that broke off may have had its effect already, and a failed step would be run again.
  if (!status.ok() && saw_cancellation) status = OutcomeUnknown(std::string(status.message()));

  v1::AgentMessage answer;
  v1::ActionResult& result = *answer.mutable_action_result() =
      ResultOf(dispatch.step(), status, context.output());
  if (result.outcome() != v1::OUTCOME_UNKNOWN) attempt_.unacknowledged = result;
  *result.mutable_state() = mirror_.Report();
  stream.Send(std::move(answer));
}

}  // namespace surefoot::client
