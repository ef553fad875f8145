// WatchInstance.

#include <memory>
#include <utility>

#include "planner/semantics/messages.h"
#include "server/services/requests.h"
#include "server/services/services.h"

namespace surefoot::server {
namespace {

// A reader that stays behind for longer no longer keeps an old state alive for its sake,
// unless that costs little.
constexpr absl::Duration kStalled = absl::Seconds(2);
constexpr size_t kCheapBytes = 16 << 10;

// So much state can be compared and sent on the loop, for all of an instance's watches together.
constexpr size_t kLightWatchBytes = 256 << 10;

// What a reader has yet to hear of.
struct Backlog {
  // The memory that only one of the two revisions keeps alive, which is also a measure of how much
  // has changed. Past `enough`, it may stop counting.
  size_t BytesApart(size_t enough) const {
    const State& before = known->state;
    const State& now = latest->state;
    const size_t old_objects = known->head.definition_bytes;
    const size_t objects = latest->head.definition_bytes;
    if (known->numbering != latest->numbering) {
      return StateBytes(before) + StateBytes(now) + old_objects + objects;
    }
    size_t bytes = before.BytesApartFrom(now) + now.BytesApartFrom(before);
    const bool only_added = known->head.last_removal == latest->head.last_removal;
    bytes += only_added ? objects - old_objects : objects + old_objects;
    if (bytes > enough || before.text_bytes() + now.text_bytes() == 0) return bytes;
    now.ForEachDifference(before, [&](Slot slot, const Value& value) {
      bytes += HeapBytes(value, before.Get(slot));
    });
    return bytes;
  }

  // Whether more has been written than the whole state would take to send.
  bool IsOutrun() const {
    const size_t whole = StateBytes(latest->state) + latest->name_bytes;
    return latest->text_bytes_written > known->text_bytes_written + whole;
  }

  v1::WatchInstanceResponse Message() const {
    v1::WatchInstanceResponse message;
    message.set_etag(EtagOf(latest->head));
    StateMap& values = *message.mutable_state();
    if (whole_state) WriteState(latest->state, values);
    for (const Slot slot : Differences(*known, *latest)) {
      values[latest->world().SlotName(slot)] = ToMessage(latest->state.Get(slot));
    }
    if (whole_state && !latest->world().role().vocabulary.types.empty()) {
      WriteAllObjects(latest->world(), *message.mutable_objects());
    } else if (v1::ObjectChanges objects = ObjectDifferences(*known, *latest); !IsEmpty(objects)) {
      *message.mutable_objects() = std::move(objects);
    }
    return message;
  }

  InstancePtr known;
  InstancePtr latest;
  bool whole_state = true;  // The reader may not know even `known`.
};

// Has one message with the transport at most, and makes the next only when that has left. Until
// then it holds two revisions of the instance, which it shares with all others who do.
class Watch final : public std::enable_shared_from_this<Watch>, public InstanceWatcher {
 public:
  Watch(Backend& backend, std::string name, RpcPtr rpc)
      : backend_(backend), name_(std::move(name)), rpc_(std::move(rpc)) {}

  void Begin(const absl::StatusOr<InstancePtr>& instance) {
    if (!instance.ok()) return rpc_->Finish(instance.status());
    alive_ = shared_from_this();
    rpc_->OnCancel([self = alive_] {
      self->backend_.loop.Post([self] { self->End(absl::CancelledError()); });
    });
    backlog_.known = *instance;
    OnChange(*instance);
  }

  void OnChange(const InstancePtr& now) override {
    if (!now) return End(InstanceNotFound(name_));
    if (!now->defect.ok()) return End(now->defect);
    backlog_.latest = now;
    if (!sending_) return SendIfDue();
    if (backlog_.whole_state || backlog_.IsOutrun()) return LetGoIfCostly();
    if (stall_check_) return;
    stall_check_ = backend_.loop.After(kStalled, [self = alive_] { self->LetGoIfCostly(); });
  }

  void OnRetired(const absl::Status& cause) override { End(cause); }

 private:
  void SendIfDue() {
    if (!alive_) return;
    const Backlog due = std::exchange(backlog_, {backlog_.latest, backlog_.latest, false});
    if (!due.whole_state && EtagOf(due.known->head) == EtagOf(due.latest->head)) return;

    const size_t light_bytes = kLightWatchBytes / backend_.instances.CountWatchers(name_);
    const size_t bytes = due.whole_state ? StateBytes(due.latest->state) + due.latest->name_bytes +
                                               due.latest->head.definition_bytes
                                         : due.BytesApart(light_bytes);
    const Weight weight = HeavyIf(bytes > light_bytes);
    sending_ = true;
    const auto send = [self = alive_, due] {
      if (!self->rpc_->cancelled()) self->rpc_->Send(due.Message());
      self->rpc_->Flush([self] { self->backend_.loop.Post([self] { self->OnSent(); }); });
    };
    if (weight == Weight::kLight) return send();
    backend_.offload.Start(send);
  }

  void OnSent() {
    sending_ = false;
    CancelStallCheck();
    SendIfDue();
  }

  void LetGoIfCostly() {
    CancelStallCheck();
    if (!backlog_.whole_state && backlog_.BytesApart(kCheapBytes) <= kCheapBytes) return;
    // Only a comparison shows which entries a new version of the role has taken away.
    if (backlog_.known->head.role_etag != backlog_.latest->head.role_etag) return;
    backlog_.known = backlog_.latest;
    backlog_.whole_state = true;
  }

  void CancelStallCheck() {
    if (stall_check_) backend_.loop.Cancel(*std::exchange(stall_check_, std::nullopt));
  }

  void End(const absl::Status& status) {
    const std::shared_ptr<Watch> last = std::exchange(alive_, nullptr);
    if (!last) return;
    CancelStallCheck();
    rpc_->Finish(status);
    backend_.instances.RemoveWatcher(name_, *this);
  }

  Backend& backend_;
  const std::string name_;
  const RpcPtr rpc_;
  std::shared_ptr<Watch> alive_;  // Itself, for as long as it watches.
  Backlog backlog_;
  bool sending_ = false;
  std::optional<EventLoop::Timer> stall_check_;  // Set from the first change that has to wait.
};

}  // namespace

void WatchInstance(Backend& backend, const v1::WatchInstanceRequest& request, const RpcPtr& rpc) {
  const std::string& name = request.name();
  if (const absl::Status named = CheckName(name, "name"); !named.ok()) return rpc->Finish(named);
  const auto watch = std::make_shared<Watch>(backend, name, rpc);
  backend.instances.Get(
      name, [watch](const absl::StatusOr<InstancePtr>& instance) { watch->Begin(instance); },
      watch.get());
}

}  // namespace surefoot::server
