#include "client/cpp/src/recovery.h"

#include <utility>

#include "client/cpp/src/support.h"

namespace surefoot::client {
namespace {

bool IsRefusedReport(const absl::Status& status) {
  return absl::IsInvalidArgument(status) ||
         (absl::IsResourceExhausted(status) && ReasonOf(status) != v1::ERROR_REASON_OVERLOADED);
}

}  // namespace

v1::RecoverRunRequest Attempt::Request(const std::string& instance) const {
  v1::RecoverRunRequest request;
  request.set_instance(instance);
  request.set_run_id(run_id);
  request.set_attempt_id(id);
  request.set_last_step_begun(last_body);
  return request;
}

absl::StatusOr<v1::Instance> Recover(Bound& bound, Attempt& attempt) {
  Mirror& mirror = bound.mirror;
  v1::RecoverRunRequest request = attempt.Request(bound.instance);
  if (attempt.result) {
    if (attempt.needs_report) SUREFOOT_CLIENT_TRY(mirror.Report());
    attempt.needs_report = false;
    *request.add_results() = *attempt.result;
    *request.mutable_results(0)->mutable_state() = mirror.reported();
  } else {
    *request.mutable_report() = mirror.reported();
  }
  for (const auto& [name, value] : mirror.reported()) {
    (*request.mutable_previous())[name] = ValueIn(mirror.known(), name);
  }
  v1::RecoverRunResponse response;
  const absl::Status status = bound.client.Patient().Call(request, response);
  if (IsRefusedReport(status)) {
    attempt.needs_report = true;
    mirror.Retract();
  }
  SUREFOOT_CLIENT_TRY(status);
  for (const std::string& name : response.unreported()) mirror.Retract(name);
  mirror.Confirm();
  return std::move(*response.mutable_instance());
}

absl::Status Resolve(Bound& bound, const v1::Doubt& doubt) {
  if (!bound.binding.on_doubt || doubt.idempotent()) return absl::OkStatus();
  v1::ResolveStepRequest answer;
  answer.set_resolution(bound.binding.on_doubt(doubt));
  if (answer.resolution() == v1::RESOLUTION_UNSPECIFIED) return absl::OkStatus();
  answer.set_run_id(doubt.run_id());
  answer.set_step(doubt.step());
  bound.mirror.NameSensors(*answer.mutable_sensors());
  answer.set_accept_prediction(answer.resolution() == v1::RESOLUTION_EXECUTED);
  SUREFOOT_CLIENT_TRY(bound.mirror.Report());
  *answer.mutable_state() = bound.mirror.reported();
  const absl::Status status = bound.client.Patient().Call<v1::ResolveStepResponse>(answer).status();
  status.ok() ? bound.mirror.Confirm() : bound.mirror.Retract();
  // If someone else answered first, what the hook changed is owed to the next run.
  return ReasonOf(status) == v1::ERROR_REASON_RESOLUTION_CONFLICT ? absl::OkStatus() : status;
}

}  // namespace surefoot::client
