#include "server/services/run_stream.h"

#include <utility>

#include "server/services/requests.h"
#include "surefoot/v1/planner_service.pb.h"

namespace surefoot::server {
namespace {

// The two RPCs' envelopes have the same wire format, so Think's serve for both.
class RunStream final : public RunChannel {
 public:
  explicit RunStream(RpcPtr rpc) : rpc_(std::move(rpc)) {}

  void Receive(Receiver receiver) override {
    server::Receive<v1::ThinkRequest>(
        *rpc_, [first = std::exchange(first_, false), receiver = std::move(receiver)](
                   absl::StatusOr<std::unique_ptr<v1::ThinkRequest>> request) mutable {
          if (!request.ok()) return receiver(request.status());
          std::unique_ptr<v1::AgentMessage> message((*request)->release_message());
          if (!message) message = std::make_unique<v1::AgentMessage>();
          if (first && message->has_start()) {
            if (absl::Status named = CheckNames(message->start()); !named.ok())
              return receiver(named);
          }
          receiver(std::move(message));
        });
  }

  // The envelope only borrows the message: to make another, even an empty one, is not cheap.
  void Send(v1::ServiceMessage& message) override {
    v1::ThinkResponse response;
    response.unsafe_arena_set_allocated_message(&message);
    rpc_->Send(response);
    response.unsafe_arena_release_message();
  }

  void Flush(Callback taken) override { rpc_->Flush(std::move(taken)); }
  void Close(const absl::Status& status) override { rpc_->Finish(status); }
  void OnBroken(Callback broken) override { rpc_->OnCancel(std::move(broken)); }
  bool broken() const override { return rpc_->cancelled(); }
  const std::string& trace_id() const override { return rpc_->caller().trace_id; }

 private:
  const RpcPtr rpc_;
  bool first_ = true;
};

}  // namespace

std::shared_ptr<RunChannel> MakeRunStream(RpcPtr rpc) {
  return std::make_shared<RunStream>(std::move(rpc));
}

}  // namespace surefoot::server
