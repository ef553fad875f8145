#include "client/cpp/src/maintainer.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "surefoot/v1/instance_service.grpc.pb.h"

namespace surefoot::client {
namespace {

// Asking again is harmless when no body ran, so a service that is back is found soon.
constexpr absl::Duration kLongestReconnectPause = absl::Seconds(5);
constexpr int kFreeRepeats = 3;

absl::Duration Uptime() {
  return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

// Pauses that double, with jitter so that a fleet of agents drifts apart.
class Backoff {
 public:
  Backoff(absl::Duration first, absl::Duration most) : first_(first), most_(most), next_(first) {}

  void Reset() { next_ = first_; }

  absl::Duration Next() {
    const absl::Duration pause = std::min(next_, most_);
    next_ = 2 * pause;
    return pause * absl::Uniform(random_, 0.8, 1.0);
  }

 private:
  absl::Duration first_;
  absl::Duration most_;
  absl::Duration next_;
  absl::BitGen random_;
};

// Slows down runs that succeed and are undone at once, as by a service that starts and dies.
class Repeats {
 public:
  Repeats(absl::Duration first, absl::Duration most) : quiet_(first), pauses_(first, most) {}

  // The pause after a successful run that began at the given time. Usually zero.
  absl::Duration PauseAfter(const v1::RunResult& result, absl::Duration began) {
    if (result.steps().empty()) return absl::ZeroDuration();
    if (began - calm_since_ >= quiet_) {
      recent_.clear();
      count_ = 0;
      pauses_.Reset();
    }
    const size_t before = recent_.size();
    for (const v1::StepResult& step : result.steps()) {
      recent_.emplace(step.action(), std::vector(step.arguments().begin(), step.arguments().end()));
    }
    const bool slow_down = recent_.size() == before && ++count_ > kFreeRepeats;
    const absl::Duration pause = slow_down ? pauses_.Next() : absl::ZeroDuration();
    calm_since_ = Uptime() + pause;
    return pause;
  }

 private:
  absl::Duration quiet_;
  Backoff pauses_;
  std::set<std::pair<std::string, std::vector<std::string>>> recent_;
  int64_t count_ = 0;
  absl::Duration calm_since_;
};

bool IsLasting(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
         absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status) ||
         absl::IsUnimplemented(status) || ReasonOf(status) == v1::ERROR_REASON_LIMIT_EXCEEDED;
}

std::chrono::steady_clock::time_point After(absl::Duration wait) {
  return std::chrono::steady_clock::now() +
         absl::ToChronoNanoseconds(std::min(wait, absl::Hours(24 * 365)));
}

}  // namespace

absl::Status Maintainer::Maintain(const MaintainOptions& options) {
  if (!options.run.request_id.empty()) {
    return absl::InvalidArgumentError("Maintain takes no request_id: each run needs its own");
  }
  if (std::min({options.period, options.backoff, options.max_backoff}) <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError("period, backoff and max_backoff must be positive");
  }
  const absl::Cleanup end_watch = [this] { watcher_ = {}; };
  const std::stop_token& stop = options.run.stop;
  Backoff failures(options.backoff, options.max_backoff);
  Backoff errors(options.backoff, std::min(options.max_backoff, kLongestReconnectPause));
  Repeats repeats(options.backoff, options.max_backoff);
  while (!stop.stop_requested()) {
    const absl::Duration began = Uptime();
    absl::StatusOr<v1::RunResult> result = session_.Run(v1::RUN_MODE_THINK, options.run);
    if (!result.ok() && stop.stop_requested()) break;
    if (options.on_result) {
      if (result.ok()) session_.FillState(*result);
      options.on_result(result);
    }
    if (IsLasting(result.status())) return result.status();
    const bool succeeded = result.ok() && result->success();
    if (succeeded) failures.Reset();
    if (result.ok()) errors.Reset();
    const absl::Duration pause =
        succeeded ? repeats.PauseAfter(*result, began) : absl::ZeroDuration();
    if (pause > absl::ZeroDuration()) {
      Sleep(pause, stop);
    } else if (!succeeded && session_.ran_body()) {
      Sleep(failures.Next(), stop);
    } else if (!result.ok() || !Idle(options.period, stop).ok()) {
      Sleep(errors.Next(), stop);
    }
  }
  return absl::OkStatus();
}

void Maintainer::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  signal_.notify_all();
}

absl::Status Maintainer::Idle(absl::Duration period, const std::stop_token& stop) {
  if (session_.mirror().unplanned()) return absl::OkStatus();
  if (!watcher_.joinable()) {
    watch_error_ = absl::OkStatus();
    watcher_ = std::jthread([this](const std::stop_token& token) { Watch(token); });
  }
  std::unique_lock lock(mutex_);
  signal_.wait_until(lock, stop, After(period), [this] {
    // The watch also echoes the agent's own reports, which are no news.
    woken_ |= session_.mirror().IsNews(std::exchange(seen_, {}));
    return woken_ || !watch_error_.ok();
  });
  woken_ = false;
  absl::Status error = watch_error_;
  lock.unlock();
  if (!error.ok()) watcher_.join();
  return error;
}

void Maintainer::Sleep(absl::Duration pause, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  signal_.wait_until(lock, stop, After(pause), [] { return false; });
  woken_ = false;
}

void Maintainer::Watch(const std::stop_token& stop) {
  grpc::ClientContext context;
  session_.client().Authorize(context);
  const std::stop_callback on_stop(stop, [&] { context.TryCancel(); });
  v1::WatchInstanceRequest request;
  request.set_name(session_.instance());
  const auto stub = v1::InstanceService::NewStub(session_.client().channel());
  const auto reader = stub->WatchInstance(&context, request);
  for (v1::WatchInstanceResponse response; reader->Read(&response);) {
    const std::lock_guard lock(mutex_);
    for (const auto& [name, value] : response.state()) seen_[name] = value;
    signal_.notify_all();
  }
  const absl::Status status = FromGrpc(reader->Finish());
  const std::lock_guard lock(mutex_);
  watch_error_ = status.ok() ? absl::UnavailableError("the watch ended") : status;
  signal_.notify_all();
}

}  // namespace surefoot::client
