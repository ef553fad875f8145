#include "client/cpp/src/session.h"

#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"

namespace surefoot::client {

absl::Status Session::Load(const v1::Instance& instance) {
  bound_.instance = instance.name();
  etag_ = instance.etag();
  return bound_.mirror.Load(instance);
}

absl::StatusOr<v1::Instance> Session::Refresh() {
  etag_.clear();
  if (!abandoned_) abandoned_.emplace();
  absl::StatusOr<v1::Instance> instance = Recover(bound_, *abandoned_);
  SUREFOOT_CLIENT_TRY(instance.status());
  // Each call fails until the fields can hold the state.
  abandoned_.emplace();
  SUREFOOT_CLIENT_TRY(bound_.mirror.Load(*instance));
  abandoned_.reset();
  etag_ = instance->etag();
  return instance;
}

absl::Status Session::ChangeObjects(const Objects& added, const std::vector<std::string>& removed) {
  SUREFOOT_CLIENT_TRY(bound_.client.Patient().Update(bound_.instance, {}, added, removed));
  return Refresh().status();
}

absl::StatusOr<v1::Plan> Session::Plan(const v1::PlanOptions& options, const State& what_if,
                                       const std::stop_token& stop) {
  if (abandoned_) SUREFOOT_CLIENT_TRY(Refresh().status());
  v1::PlanRequest request;
  request.set_instance(bound_.instance);
  *request.mutable_options() = options;
  bound_.mirror.NameSensors(*request.mutable_sensors());
  SUREFOOT_CLIENT_TRY(bound_.mirror.Report());
  State& state = *request.mutable_state() = bound_.mirror.reported();
  bound_.mirror.Retract();
  for (const auto& [name, value] : what_if) state[name] = value;
  return bound_.client.Plan(request, stop);
}

absl::StatusOr<v1::RunResult> Session::RunThroughOutages(v1::RunMode mode,
                                                         const RunOptions& options) {
  std::vector<v1::StepResult> executed;
  Backoff pauses;
  for (absl::Duration last_progress = Uptime();;) {
    const absl::Duration began = Uptime();
    absl::StatusOr<v1::RunResult> result = RunUnblocked(mode, options, nullptr, executed);
    if (result.ok() && !executed.empty()) {
      executed.insert(executed.end(), result->steps().begin(), result->steps().end());
      result->mutable_steps()->Assign(executed.begin(), executed.end());
    }
    if (!IsOutage(result.status()) || !latest_ || !latest_->MayBeFollowed()) return result;
    const Run& run = *latest_;
    if (run.accepted() && abandoned_) return result;
    const bool lasted = run.accepted() && Uptime() - began > absl::Seconds(1);
    const bool progressed = lasted || run.attempt().last_body > 0;
    if (progressed) last_progress = Uptime();
    if (Uptime() - last_progress > bound_.client.transport().timeout()) return result;
    executed.insert(executed.end(), run.steps().begin(), run.steps().end());
    if (std::optional<v1::StepResult> recovered = run.RecoveredStep()) {
      if (options.on_step) options.on_step(*recovered);
      executed.push_back(*std::move(recovered));
    }
    Sleep(pauses.Next(progressed), options.stop);
  }
}

absl::StatusOr<v1::RunResult> Session::RunUnblocked(v1::RunMode mode, const RunOptions& options,
                                                    const std::shared_ptr<Channel>& assigned,
                                                    std::span<const v1::StepResult> earlier) {
  latest_.reset();
  if (abandoned_) SUREFOOT_CLIENT_TRY(Refresh().status());
  const Run& first = latest_.emplace(bound_, mode, options, earlier);
  absl::StatusOr<v1::RunResult> result = CarryOutLatest(assigned);
  const bool blocked =
      !first.accepted() && ReasonOf(result.status()) == v1::ERROR_REASON_STEP_IN_DOUBT;
  if (!blocked || !bound_.binding.on_doubt) return result;
  const absl::StatusOr<v1::Instance> instance = Refresh();
  SUREFOOT_CLIENT_TRY(instance.status());
  for (const v1::Doubt& doubt : instance->doubts()) SUREFOOT_CLIENT_TRY(Resolve(bound_, doubt));
  latest_.emplace(bound_, mode, options, earlier);
  return CarryOutLatest(nullptr);
}

absl::StatusOr<v1::RunResult> Session::RunAssigned(const RunOptions& options,
                                                   const std::shared_ptr<Channel>& assigned) {
  latest_.emplace(bound_, v1::RUN_MODE_THINK, options);
  return CarryOutLatest(assigned);
}

void Session::FillState(v1::RunResult& result) const {
  if (result.state().empty()) *result.mutable_state() = bound_.mirror.known();
}

absl::StatusOr<v1::RunResult> Session::CarryOutLatest(const std::shared_ptr<Channel>& assigned) {
  Run& run = *latest_;
  // As a cleanup, so that it also holds when a hook throws.
  absl::Cleanup note_ending = [&] {
    if (!run.ended_cleanly()) abandoned_ = run.attempt();
  };
  absl::StatusOr<v1::RunResult> result = run.CarryOut(assigned, etag_);
  std::move(note_ending).Invoke();
  // The process may be about to exit. If this fails, the next call tries again.
  if (run.accepted() && abandoned_) Refresh().IgnoreError();
  return result;
}

}  // namespace surefoot::client
