// WatchInstance.

#include <memory>
#include <utility>

#include "planner/semantics/messages.h"
#include "server/services/requests.h"
#include "server/services/services.h"

namespace surefoot::server {
namespace {

// Has one message with the transport at most. What changes meanwhile is merged into the next, so
// a reader that falls behind costs no more memory than the state itself.
class Watch final : public std::enable_shared_from_this<Watch>, public InstanceObserver {
 public:
  Watch(Backend& backend, RpcPtr rpc) : backend_(backend), rpc_(std::move(rpc)) {}

  void Begin(Resident& resident) {
    alive_ = shared_from_this();
    name_ = resident.name;
    resident.observers.push_back(this);
    rpc_->OnCancel([self = alive_] {
      self->backend_.loop.Post([self] { self->End(absl::CancelledError()); });
    });
    WriteState(resident.instance->state, *next_.mutable_state());
    OnChange(&*resident.instance, {});
  }

  void OnChange(const Instance* now, std::span<const NamedValue> changed) override {
    if (now == nullptr) return End(InstanceNotFound(name_));
    for (const auto& [name, value] : changed) (*next_.mutable_state())[name] = ToMessage(value);
    next_.set_etag(EtagOf(now->head));
    SendIfDue();
  }

  void OnShutdown() override { End(ShuttingDown()); }

  void End(const absl::Status& status) {
    const std::shared_ptr<Watch> last = std::exchange(alive_, nullptr);
    if (!last) return;
    rpc_->Finish(status);
    backend_.instances.Forget(name_, *this);
  }

 private:
  void SendIfDue() {
    if (writing_ || next_.etag() == sent_etag_) return;
    writing_ = true;
    sent_etag_ = next_.etag();
    rpc_->Send(next_);
    next_.clear_state();
    rpc_->Flush([self = shared_from_this()] {
      self->backend_.loop.Post([self] {
        self->writing_ = false;
        self->SendIfDue();
      });
    });
  }

  Backend& backend_;
  const RpcPtr rpc_;
  std::string name_;
  std::shared_ptr<Watch> alive_;  // Itself, for as long as it observes.
  v1::WatchInstanceResponse next_;
  std::string sent_etag_;
  bool writing_ = false;
};

class WatchOpener final : public Operation {
 public:
  WatchOpener(Backend& backend, RpcPtr rpc) : backend_(backend), rpc_(std::move(rpc)) {}

  absl::Status Decide(Resident& resident, std::optional<InstanceWrite>& /*write*/) override {
    return resident.instance ? absl::OkStatus() : InstanceNotFound(resident.name);
  }

  void Finish(Resident& resident, const absl::Status& status) override {
    if (!status.ok()) return rpc_->Finish(status);
    std::make_shared<Watch>(backend_, rpc_)->Begin(resident);
  }

 private:
  Backend& backend_;
  RpcPtr rpc_;
};

}  // namespace

void WatchInstance(Backend& backend, const v1::WatchInstanceRequest& request, const RpcPtr& rpc) {
  const absl::Status named = CheckName(request.name(), "name");
  if (!named.ok()) return rpc->Finish(named);
  backend.instances.Submit(request.name(), std::make_unique<WatchOpener>(backend, rpc));
}

}  // namespace surefoot::server
