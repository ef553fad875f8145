#include "client/cpp/src/recovery.h"

#include <algorithm>
#include <utility>

#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

constexpr int kRememberedRuns = 16;

absl::Status Unless(v1::ErrorReason harmless, const absl::Status& status) {
  return ReasonOf(status) == harmless ? absl::OkStatus() : status;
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
  absl::StatusOr<v1::Instance> instance = Fetch();
  SUREFOOT_CLIENT_TRY(instance.status());
  SUREFOOT_CLIENT_TRY(TraceResult(*instance));
  report_is_from_run_ = false;
  SUREFOOT_CLIENT_TRY(mirror_.Load(*instance));
  for (const v1::Doubt& doubt : instance->doubts()) {
    const std::optional<v1::ResolveStepRequest> answer = Answer(doubt, hook);
    if (!answer) continue;
    // If someone else answered first, what the body changed is still owed to the next run.
    SUREFOOT_CLIENT_TRY(Unless(v1::ERROR_REASON_RESOLUTION_CONFLICT,
                               client_.Call<v1::ResolveStepResponse>(*answer).status()));
    const absl::StatusOr<v1::Instance> resolved = Fetch();
    SUREFOOT_CLIENT_TRY(resolved.status());
    SUREFOOT_CLIENT_TRY(mirror_.Load(*resolved));
  }
  if (!abandoned_.empty()) abandoned_.back().unacknowledged.reset();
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

absl::StatusOr<v1::Instance> Recovery::Fetch() const {
  v1::GetInstanceRequest request;
  request.set_name(instance_);
  v1::GetInstanceResponse response;
  SUREFOOT_CLIENT_TRY(client_.Call(request, response));
  return std::move(*response.mutable_instance());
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
    State& state = *answer.mutable_state() = mirror_.Report();
    // What the body was to assign and did not is named too, with the value that it has already.
    for (const auto& [name, predicted] : doubt.predicted()) {
      if (succeeded) state.insert({name, ValueIn(mirror_.known(), name)});
    }
  } else {
    if (hook && !doubt.idempotent()) answer.set_resolution(hook(doubt));
    if (answer.resolution() == v1::RESOLUTION_UNSPECIFIED) return std::nullopt;
    answer.set_accept_prediction(answer.resolution() == v1::RESOLUTION_EXECUTED);
    *answer.mutable_state() = mirror_.Report();
  }
  return answer;
}

}  // namespace surefoot::client
