#include "client/cpp/src/recovery.h"

#include <algorithm>
#include <map>
#include <utility>

#include "client/cpp/src/attach.h"
#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

constexpr int kRememberedRuns = 16;

absl::Status Unless(v1::ErrorReason harmless, const absl::Status& status) {
  return ReasonOf(status) == harmless ? absl::OkStatus() : status;
}

bool IsBadReport(const absl::Status& status) {
  const v1::ErrorReason reason = ReasonOf(status);
  return reason == v1::ERROR_REASON_INVALID_REPORT || reason == v1::ERROR_REASON_LIMIT_EXCEEDED;
}

}  // namespace

Recovery::Recovery(const Client& client, std::string instance, Mirror& mirror)
    : client_(client.Patient()), instance_(std::move(instance)), mirror_(mirror) {}

void Recovery::Abandon(Attempt attempt) {
  if (abandoned_.size() == kRememberedRuns) abandoned_.pop_front();
  abandoned_.push_back(std::move(attempt));
  needed_ = report_is_from_run_ = true;
}

absl::Status Recovery::Settle(const DoubtHook& hook) {
  needed_ = true;
  SUREFOOT_CLIENT_TRY(EndOwnRuns());
  absl::StatusOr<v1::Instance> instance = FetchInstance(client_, instance_);
  SUREFOOT_CLIENT_TRY(instance.status());
  SUREFOOT_CLIENT_TRY(TraceResult(*instance));
  report_is_from_run_ = false;
  // A value that a field cannot hold must not keep a result from the service.
  absl::Status loaded = mirror_.Load(*instance);
  for (const v1::Doubt& doubt : instance->doubts()) {
    std::optional<v1::ResolveStepRequest> answer = Answer(doubt, loaded.ok() ? hook : nullptr);
    if (!answer) continue;
    // If someone else answered first, what the body changed is still owed to the next run.
    SUREFOOT_CLIENT_TRY(
        Unless(v1::ERROR_REASON_RESOLUTION_CONFLICT, Deliver(*std::move(answer), doubt)));
    const absl::StatusOr<v1::Instance> resolved = FetchInstance(client_, instance_);
    SUREFOOT_CLIENT_TRY(resolved.status());
    loaded = mirror_.Load(*resolved);
  }
  if (!abandoned_.empty()) abandoned_.back().unacknowledged.reset();
  SUREFOOT_CLIENT_TRY(loaded);
  needed_ = false;
  return absl::OkStatus();
}

const Attempt* Recovery::FindAttempt(const std::string& run_id,
                                     const std::string& request_id) const {
  const auto found = std::ranges::find_if(abandoned_, [&](const Attempt& attempt) {
    return attempt.run_id == run_id ||
           (!request_id.empty() && attempt.own_request_id == request_id);
  });
  return found == abandoned_.end() ? nullptr : &*found;
}

// The service may not have noticed yet that a stream is dead. The list of runs also shows whether
// a Start that got no answer had arrived.
absl::Status Recovery::EndOwnRuns() {
  if (abandoned_.empty()) return absl::OkStatus();
  v1::ListRunsRequest list;
  list.set_instance(instance_);
  v1::ListRunsResponse recent;
  SUREFOOT_CLIENT_TRY(client_.Call(list, recent));
  const Attempt& latest = abandoned_.back();
  bool arrived = false;
  for (const v1::Run& run : recent.runs()) {
    const Attempt* own = FindAttempt(run.id(), run.request_id());
    arrived |= own == &latest;
    if (!own || run.has_end_time()) continue;
    v1::CancelRunRequest cancel;
    cancel.set_run_id(run.id());
    SUREFOOT_CLIENT_TRY(client_.Call<v1::CancelRunResponse>(cancel).status());
  }
  if (report_is_from_run_ && latest.run_id.empty() && !latest.own_request_id.empty()) {
    arrived ? mirror_.Confirm() : mirror_.Retract();
  }
  return absl::OkStatus();
}

// Finds out whether the report that went with the kept result was stored.
absl::Status Recovery::TraceResult(const v1::Instance& instance) {
  if (abandoned_.empty() || !abandoned_.back().unacknowledged) return absl::OkStatus();
  const Attempt& latest = abandoned_.back();
  if (instance.run_id() == latest.run_id) {
    return absl::AbortedError("the agent's previous run has not ended yet");
  }
  if (std::ranges::any_of(instance.doubts(), [&](const v1::Doubt& doubt) {
        return doubt.run_id() == latest.run_id && doubt.step() == latest.last_body;
      })) {
    mirror_.Retract();
  } else if (report_is_from_run_) {
    v1::GetRunRequest request;
    request.set_run_id(latest.run_id);
    v1::GetRunResponse response;
    SUREFOOT_CLIENT_TRY(Unless(v1::ERROR_REASON_RUN_NOT_FOUND, client_.Call(request, response)));
    for (const v1::StepResult& step : response.run().steps()) {
      if (step.step() == latest.last_body && !step.resolved()) mirror_.Confirm();
    }
  }
  return absl::OkStatus();
}

std::optional<v1::ResolveStepRequest> Recovery::Answer(const v1::Doubt& doubt,
                                                       const DoubtHook& hook) {
  v1::ResolveStepRequest answer;
  answer.set_run_id(doubt.run_id());
  answer.set_step(doubt.step());
  const Attempt* own = FindAttempt(doubt.run_id(), doubt.request_id());
  if (own && doubt.step() > own->last_body) {
    answer.set_resolution(v1::RESOLUTION_NOT_RUN);
    answer.set_message("the agent never began the body");
  } else if (own && own->unacknowledged) {
    const v1::ActionResult& result = *own->unacknowledged;
    const bool succeeded = result.outcome() == v1::OUTCOME_SUCCEEDED;
    answer.set_resolution(succeeded ? v1::RESOLUTION_EXECUTED : v1::RESOLUTION_FAILED);
    answer.set_message(result.error());
    answer.set_output(result.output());
    answer.set_keep_unreported(true);
    *answer.mutable_state() = mirror_.Report();
  } else {
    if (hook && !doubt.idempotent()) answer.set_resolution(hook(doubt));
    if (answer.resolution() == v1::RESOLUTION_UNSPECIFIED) return std::nullopt;
    answer.set_accept_prediction(answer.resolution() == v1::RESOLUTION_EXECUTED);
    *answer.mutable_state() = mirror_.Report();
  }
  return answer;
}

// One bad value must not cost the outcome. If the report is refused, the answer goes with only what
// the step assigns, without which it would be run again, and each other variable goes by itself.
absl::Status Recovery::Deliver(v1::ResolveStepRequest answer, const v1::Doubt& doubt) const {
  if (absl::Status whole = client_.Call<v1::ResolveStepResponse>(answer).status();
      !IsBadReport(whole)) {
    return whole;
  }
  std::map<std::string, v1::UpdateInstanceRequest> updates;
  for (const auto& [name, value] : std::exchange(*answer.mutable_state(), {})) {
    State& part = doubt.predicted().contains(name)
                      ? *answer.mutable_state()
                      : *updates[std::string(VariableOf(name))].mutable_state();
    part[name] = value;
  }
  SUREFOOT_CLIENT_TRY(client_.Call<v1::ResolveStepResponse>(answer).status());
  for (auto& [variable, update] : updates) {
    update.set_name(instance_);
    absl::Status status = client_.Call<v1::UpdateInstanceResponse>(update).status();
    if (!status.ok() && !IsBadReport(status)) return status;
  }
  return absl::OkStatus();
}

}  // namespace surefoot::client
