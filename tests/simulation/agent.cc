#include "tests/simulation/agent.h"

#include <utility>

#include "surefoot/v1/planner_service.pb.h"

namespace surefoot::simulation {

Agent::Agent(Network& network, Shop& shop)
    : network_(network),
      scheduler_(network.scheduler()),
      shop_(shop),
      shopkeeper_(shop.ledger, scheduler_.Bits()) {
  ++shop_.busy_clients;
  TakeTurn();
}

void Agent::TakeTurn() {
  // Some runs leave a paused replica for another, and some are still there when it wakes.
  target_ = network_.AnyReplica();
  if (!calm_ && scheduler_.OneIn(2)) target_.patience = absl::Seconds(1);
  v1::GetInstanceRequest request;
  request.set_name(shop_.name);
  network_.Call<v1::GetInstanceResponse>(target_, "GetInstance", request, [this](const auto& got) {
    if (!got) return TakeTurn();
    crash::EnterRead(shop_.ledger, got->instance());
    if (shop_.closing && succeeded_) {
      --shop_.busy_clients;
      return;
    }
    Run(got->instance());
  });
}

void Agent::Run(const v1::Instance& instance) {
  const auto [think, start] = shopkeeper_.Open(instance, target_.replica);
  v1::ThinkRequest request;  // The other RPC's envelope has the same wire format.
  *request.mutable_message()->mutable_start() = start;
  succeeded_ = false;
  stream_ = network_.Open(
      target_, think ? "Think" : "ExecuteViaHandle", request,
      [this](const google::protobuf::Message& envelope) {
        v1::ThinkResponse response;
        response.ParseFromString(envelope.SerializeAsString());
        OnMessage(response.message());
      },
      [this, instance](const std::string& reason) {
        stream_.reset();
        shopkeeper_.Close(reason);
        if (reason != "STEP_IN_DOUBT") return TakeTurn();
        Resolve(crash::Resolutions(shop_.ledger, instance));
      });
}

void Agent::OnMessage(const v1::ServiceMessage& message) {
  if (message.has_started()) replay_ = message.started().replay();
  succeeded_ = calm_ && !replay_ && message.result().success();
  std::optional<v1::AgentMessage> answer = shopkeeper_.Answer(message);
  if (!answer) return;
  if (!calm_ && scheduler_.OneIn(60)) return stream_->Cancel();

  absl::Duration longest = absl::Milliseconds(answer->has_action_result() ? 100 : 10);
  if (!calm_ && scheduler_.OneIn(100)) longest = absl::Seconds(4);
  v1::ThinkRequest request;
  *request.mutable_message() = *std::move(answer);
  scheduler_.After(scheduler_.UpTo(longest), [this, stream = stream_, request] {
    if (stream != stream_) return;
    shop_.ledger.Write("answer");
    stream->Write(request);
  });
}

void Agent::Resolve(std::vector<v1::ResolveStepRequest> requests) {
  if (requests.empty()) return TakeTurn();
  const v1::ResolveStepRequest request = std::move(requests.back());
  requests.pop_back();
  network_.Call<v1::ResolveStepResponse>(
      target_, "ResolveStep", request, [this, request, requests](const auto& response) {
        if (response) crash::EnterResolution(shop_.ledger, request, *response);
        Resolve(requests);
      });
}

}  // namespace surefoot::simulation
