// WaitInstance.

#include <algorithm>
#include <memory>
#include <utility>

#include "planner/base/error.h"
#include "planner/base/times.h"
#include "server/instances/status.h"
#include "server/services/requests.h"
#include "server/services/services.h"

namespace surefoot::server {
namespace {

constexpr absl::Duration kDefaultTimeout = absl::Seconds(30);
// Among replicas, in case a notice is lost.
constexpr absl::Duration kBetweenLooks = absl::Seconds(2);

class Wait final : public std::enable_shared_from_this<Wait>, public InstanceWatcher {
 public:
  Wait(Backend& backend, std::string name, absl::Duration timeout, RpcPtr rpc)
      : backend_(backend),
        name_(std::move(name)),
        deadline_(backend.runtime.Uptime() + timeout),
        rpc_(std::move(rpc)) {}

  void Begin(const absl::StatusOr<InstancePtr>& instance) {
    if (!instance.ok()) return rpc_->Finish(instance.status());
    alive_ = shared_from_this();
    rpc_->OnCancel([self = alive_] { self->backend_.loop.Post([self] { self->Leave(); }); });
    SetTimer();
    OnChange(*instance);
  }

  void OnChange(const InstancePtr& now) override {
    if (!now) return Fail(InstanceNotFound(name_));
    if (!now->defect.ok()) return Fail(now->defect);
    latest_ = now;
    const v1::StatusCode code = StandingOf(now->head, backend_.runtime.Now())->code;
    if (now->head.run_id.empty() && code != v1::STATUS_CODE_READY) Answer();
  }

  void OnRetired(const absl::Status& cause) override { Fail(cause); }

 private:
  // Leave cancels it, so `this` is safe.
  void SetTimer() {
    const absl::Duration left = deadline_ - backend_.runtime.Uptime();
    if (!backend_.store.shared() || left <= kBetweenLooks) {
      timer_ = backend_.loop.After(std::min(left, absl::Hours(24)), [this] { Answer(); });
      return;
    }
    timer_ = backend_.loop.After(kBetweenLooks, [this] {
      SetTimer();
      backend_.instances.Refresh(std::string(name_));
    });
  }

  void Answer() {
    const auto send = [rpc = rpc_, instance = latest_, now = backend_.runtime.Now()] {
      v1::WaitInstanceResponse response;
      WriteInstance(*instance, instance->head.run_id, now, *response.mutable_instance());
      rpc->Send(response);
      rpc->Finish(absl::OkStatus());
    };
    if (latest_->weight() == Weight::kLight) {
      send();
    } else {
      backend_.offload.Start(send);
    }
    Leave();
  }

  void Fail(const absl::Status& status) {
    rpc_->Finish(status);
    Leave();
  }

  void Leave() {
    const std::shared_ptr<Wait> last = std::exchange(alive_, nullptr);
    if (!last) return;
    backend_.loop.Cancel(timer_);
    backend_.instances.RemoveWatcher(name_, *this);
  }

  Backend& backend_;
  const std::string name_;
  const absl::Duration deadline_;
  const RpcPtr rpc_;
  std::shared_ptr<Wait> alive_;  // Itself, for as long as it waits.
  InstancePtr latest_;
  EventLoop::Timer timer_;
};

}  // namespace

void WaitInstance(Backend& backend, const v1::WaitInstanceRequest& request, const RpcPtr& rpc) {
  const std::string& name = request.name();
  if (const absl::Status named = CheckName(name, "name"); !named.ok()) return rpc->Finish(named);
  const absl::Duration timeout =
      request.has_timeout() ? ReadDuration(request.timeout()) : kDefaultTimeout;
  if (timeout < absl::ZeroDuration()) {
    return rpc->Finish(Error(v1::ERROR_REASON_INVALID_REQUEST, "`timeout` may not be negative"));
  }
  const auto wait = std::make_shared<Wait>(backend, name, timeout, rpc);
  backend.instances.Get(
      name, [wait](const absl::StatusOr<InstancePtr>& instance) { wait->Begin(instance); },
      wait.get());
}

}  // namespace surefoot::server
