#include "client/cpp/src/maintainer.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"

namespace surefoot::client {
namespace {

bool IsFinished(const absl::Status& status) {
  return ReasonOf(status) == v1::ERROR_REASON_INSTANCE_FINISHED;
}

}  // namespace

absl::Status Maintainer::Maintain(const MaintainOptions& options) {
  if (!options.run.request_id.empty()) {
    return absl::InvalidArgumentError("Maintain takes no request_id: each run needs its own");
  }
  if (std::min({options.period, options.backoff, options.max_backoff}) <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError("period, backoff and max_backoff must be positive");
  }
  const std::stop_token& stop = options.run.stop;
  for (Backoff pauses; !stop.stop_requested();) {
    const std::shared_ptr<Channel> subscription = Subscribe(options);
    absl::Status error = Follow(*subscription, options);
    if (stop.stop_requested() || IsFinished(error)) break;
    const absl::Duration pause = pauses.Next(subscription->lasted());
    // An outage that the first try mends is not worth telling.
    const bool news = IsLasting(error) || pause > absl::ZeroDuration();
    if (!error.ok() && news && options.on_result) options.on_result(error);
    if (IsLasting(error)) return error;
    Sleep(pause, stop);
  }
  return absl::OkStatus();
}

void Maintainer::Wake() {
  v1::AgentFrame frame;
  frame.mutable_wake();
  const std::lock_guard lock(mutex_);
  if (subscription_) subscription_->Send(std::move(frame));
}

std::shared_ptr<Channel> Maintainer::Subscribe(const MaintainOptions& options) {
  v1::AgentFrame frame;
  v1::Maintain& maintain = *frame.mutable_maintain();
  maintain.set_instance(session_.bound().instance);
  *maintain.mutable_period() = ToMessage(options.period);
  *maintain.mutable_backoff() = ToMessage(options.backoff);
  *maintain.mutable_max_backoff() = ToMessage(options.max_backoff);
  const std::lock_guard lock(mutex_);
  return subscription_ = session_.bound().client.work().Open(std::move(frame));
}

absl::Status Maintainer::Follow(Channel& subscription, const MaintainOptions& options) {
  const std::stop_token& stop = options.run.stop;
  const absl::Cleanup leave = [&] { subscription.Abort(); };
  const std::stop_callback on_stop(stop, [&] { subscription.Abort(); });
  while (const std::optional<Channel::Received> due = subscription.Receive()) {
    if (!due->assigned || due->assigned->ended()) continue;
    absl::Cleanup give_back = [&] { due->assigned->Abort(); };
    absl::StatusOr<v1::RunResult> result =
        session_.RunUnblocked(v1::RUN_MODE_THINK, options.run, due->assigned);
    std::move(give_back).Invoke();
    const absl::Status& error = result.status();
    if (!error.ok() && (stop.stop_requested() || IsLasting(error) || IsFinished(error)))
      return error;
    if (!options.on_result) continue;
    if (result.ok()) session_.FillState(*result);
    options.on_result(result);
  }
  return subscription.status();
}

}  // namespace surefoot::client
