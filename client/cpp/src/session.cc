#include "client/cpp/src/session.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/attach.h"
#include "client/cpp/src/objects.h"
#include "client/cpp/src/run.h"
#include "client/cpp/src/support.h"

namespace surefoot::client {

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
  const absl::StatusOr<OpenedInstance> opened = CreateOrFetch(client_, create);
  SUREFOOT_CLIENT_TRY(opened.status());
  instance_ = opened->instance.name();
  etag_ = opened->instance.etag();
  recovery_.emplace(client_, instance_, mirror_);
  SUREFOOT_CLIENT_TRY(mirror_.Load(opened->instance));
  return opened->created || objects.empty() ? absl::OkStatus() : AddObjects(objects);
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

absl::StatusOr<v1::Plan> Session::Plan(const v1::PlanOptions& options, const State& what_if,
                                       const std::stop_token& stop) {
  if (recovery_->needed()) SUREFOOT_CLIENT_TRY(Refresh());
  v1::PlanRequest request;
  request.set_instance(instance_);
  *request.mutable_options() = options;
  State& state = *request.mutable_state() = mirror_.Report();
  mirror_.Retract();
  for (const auto& [name, value] : what_if) state[name] = value;
  return client_.Plan(request, stop);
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
  const auto word = [this] {
    return absl::Hex(absl::Uniform<uint64_t>(random_), absl::kZeroPad16);
  };
  client::Run run(client_, instance_, binding_, mirror_, options, absl::StrCat(word(), word()));
  // As a cleanup, so that it also holds when a hook throws.
  const absl::Cleanup end = [&] {
    accepted_ = run.accepted();
    ran_body_ = run.attempt().last_body > 0;
    if (!run.ended_cleanly()) recovery_->Abandon(run.attempt());
  };
  return run.CarryOut(mode, etag_);
}

}  // namespace surefoot::client
