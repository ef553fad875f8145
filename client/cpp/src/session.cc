#include "client/cpp/src/session.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/objects.h"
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

Session::Session(Client client, v1::Role role, Binding binding, DoubtHook on_doubt)
    : client_(std::move(client)),
      role_(std::move(role)),
      binding_(std::move(binding)),
      on_doubt_(std::move(on_doubt)),
      mirror_(role_, binding_) {}

absl::Status Session::Open(const std::string& instance, const Objects& objects) {
  v1::CreateInstanceRequest create;
  create.set_name(instance);
  create.set_role(role_.name());
  *create.mutable_state() = mirror_.TakeInitial();
  CopyObjects(objects, *create.mutable_objects());
  v1::CreateInstanceResponse created;
  absl::Status creation = client_.Call(create, created);
  v1::GetInstanceResponse found;
  if (!creation.ok()) {
    // Defaults that an existing instance has no use for must not keep the agent from it.
    const v1::ErrorReason reason = ReasonOf(creation);
    if (reason == v1::ERROR_REASON_UNSPECIFIED || instance.empty()) return creation;
    v1::GetInstanceRequest get;
    get.set_name(instance);
    const absl::Status fetch = client_.Call(get, found);
    if (!fetch.ok()) return reason == v1::ERROR_REASON_INSTANCE_EXISTS ? fetch : creation;
  }
  const v1::Instance& stored = creation.ok() ? created.instance() : found.instance();
  if (stored.role() != role_.name()) {
    return absl::FailedPreconditionError(absl::StrCat("the instance ", instance, " has the role ",
                                                      stored.role(), ", not ", role_.name()));
  }
  instance_ = stored.name();
  etag_ = stored.etag();
  recovery_.emplace(client_, instance_, mirror_);
  SUREFOOT_CLIENT_TRY(mirror_.Load(stored));
  return creation.ok() || objects.empty() ? absl::OkStatus() : AddObjects(objects);
}

absl::Status Session::Refresh(const DoubtHook& hook) {
  etag_.clear();
  return recovery_->Settle(hook);
}

absl::Status Session::AddObjects(const Objects& objects) {
  v1::UpdateInstanceRequest update;
  update.set_name(instance_);
  CopyObjects(objects, *update.mutable_objects());
  SUREFOOT_CLIENT_TRY(client_.Call<v1::UpdateInstanceResponse>(update).status());
  return Refresh();
}

absl::StatusOr<v1::Plan> Session::Plan(const v1::PlanOptions& options, const State& what_if) {
  if (recovery_->needed()) SUREFOOT_CLIENT_TRY(Refresh());
  v1::PlanRequest request;
  request.set_instance(instance_);
  *request.mutable_options() = options;
  State& state = *request.mutable_state() = mirror_.Report();
  mirror_.Retract();
  for (const auto& [name, value] : what_if) state[name] = value;
  return client_.Plan(request);
}

absl::StatusOr<v1::RunResult> Session::Run(v1::RunMode mode, const RunOptions& options) {
  ran_body_ = false;
  if (recovery_->needed()) SUREFOOT_CLIENT_TRY(Refresh());
  absl::StatusOr<v1::RunResult> result = RunOnce(mode, options);
  const v1::ErrorReason reason = ReasonOf(result.status());
  if (!accepted_ &&
      (reason == v1::ERROR_REASON_STEP_IN_DOUBT || reason == v1::ERROR_REASON_RUN_IN_PROGRESS)) {
    SUREFOOT_CLIENT_TRY(Refresh(on_doubt_));
    result = RunOnce(mode, options);
  }
  // The process may be about to exit. If this fails, the next call tries again.
  if (accepted_ && recovery_->needed()) Refresh().IgnoreError();
  return result;
}

void Session::FillState(v1::RunResult& result) const {
  if (result.state().empty()) *result.mutable_state() = mirror_.known();
}

absl::StatusOr<v1::RunResult> Session::RunOnce(v1::RunMode mode, const RunOptions& options) {
  attempt_ = {};
  accepted_ = ended_cleanly_ = cut_short_ = false;
  // As a cleanup, so that it also holds when a hook throws.
  const absl::Cleanup end = [this] {
    if (!ended_cleanly_) recovery_->Abandon(std::move(attempt_));
  };
  absl::StatusOr<v1::RunResult> result = Converse(mode, options);
  const bool refused = !accepted_ && IsRefusal(result.status());
  if (refused) mirror_.Retract();
  ended_cleanly_ = refused || (result.ok() && !cut_short_);
  return result;
}

absl::StatusOr<v1::RunResult> Session::Converse(v1::RunMode mode, const RunOptions& options) {
  v1::AgentMessage start = StartMessage(options);
  RunStream stream(client_, mode, options.stop);
  stream.Send(std::move(start));
  for (v1::ServiceMessage message; stream.Receive(message);) {
    SUREFOOT_CLIENT_TRY(TakeIn(message));
    if (message.has_plan() && options.on_plan) options.on_plan(message.plan());
    if (message.has_step_result() && options.on_step) options.on_step(message.step_result());
    if (message.has_measure()) {
      v1::AgentMessage answer;
      *answer.mutable_measurement()->mutable_state() = mirror_.Report();
      stream.Send(std::move(answer));
    }
    if (message.has_run_action()) {
      if (options.stop.stop_requested()) return absl::CancelledError("the run was stopped");
      Perform(message.run_action(), stream);
    }
    if (message.has_result()) {
      etag_ = message.state_etag();
      stream.Finish().IgnoreError();  // The result stands, whatever befalls the status.
      return std::move(*message.mutable_result());
    }
  }
  SUREFOOT_CLIENT_TRY(stream.Finish());
  return absl::InternalError("the run ended with no result");
}

v1::AgentMessage Session::StartMessage(const RunOptions& options) {
  v1::AgentMessage message;
  v1::Start& start = *message.mutable_start();
  if (options.request_id.empty()) {
    const auto word = [this] {
      return absl::Hex(absl::Uniform<uint64_t>(random_), absl::kZeroPad16);
    };
    attempt_.own_request_id = absl::StrCat(word(), word());
  }
  start.set_instance(instance_);
  start.set_request_id(options.request_id.empty() ? attempt_.own_request_id : options.request_id);
  start.set_state_etag(etag_);
  start.set_omit_final_state(options.request_id.empty());  // A replay's is not the mirror's.
  start.set_max_replans(options.max_replans);
  *start.mutable_options() = options.plan;
  if (options.steps) {
    start.mutable_steps()->mutable_steps()->Add(options.steps->begin(), options.steps->end());
  }
  *start.mutable_state() = mirror_.Report();
  return message;
}

// A message of any known kind acknowledges the agent's last one, unless it cuts the run short.
absl::Status Session::TakeIn(const v1::ServiceMessage& message) {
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
  v1::GetInstanceRequest request;
  request.set_name(instance_);
  v1::GetInstanceResponse response;
  SUREFOOT_CLIENT_TRY(client_.Call(request, response));
  return mirror_.LoadObjects(response.instance());
}

// The stream does not carry the objects that others add, but it shows signs of them.
bool Session::MayHaveNewObjects(const v1::ServiceMessage& message) const {
  if (message.has_started()) return !role_.types().empty() && !message.changes().empty();
  return std::ranges::any_of(message.run_action().arguments(),
                             [this](const std::string& name) { return !mirror_.HasObject(name); });
}

void Session::Perform(const v1::RunAction& dispatch, RunStream& stream) {
  attempt_.last_body = dispatch.step();
  ran_body_ = true;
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
