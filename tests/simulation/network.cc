#include "tests/simulation/network.h"

#include "planner/base/error.h"
#include "tests/crash/shopkeeper.h"

namespace surefoot::simulation {

Network::Network(Scheduler& scheduler, const std::vector<std::unique_ptr<Replica>>& replicas,
                 crash::Ledger& errors)
    : scheduler_(scheduler), replicas_(replicas), errors_(errors) {
  scheduler_.AddStrand(this, [this] { return Deliver(); });
}

std::shared_ptr<server::FakeRpc> Network::Open(Target target, const std::string& method,
                                               const google::protobuf::Message& request,
                                               OnResponse on_response, OnEnd on_end) {
  Replica* const replica = replicas_[target.replica].get();
  std::shared_ptr<server::FakeRpc> rpc = replica != nullptr ? replica->Open(method) : nullptr;
  if (rpc) rpc->Write(request);
  calls_.push_back(
      {rpc, scheduler_.now() + target.patience, std::move(on_response), std::move(on_end)});
  return rpc;
}

bool Network::Deliver() {
  bool delivered = false;
  for (auto call = calls_.begin(); call != calls_.end();) {
    const std::optional<std::string> reason = DeliverTo(*call, delivered);
    if (!reason) {
      ++call;
      continue;
    }
    // A client waits a moment after an error.
    scheduler_.After(absl::Milliseconds(*reason == "OK" ? 0 : 30),
                     [on_end = std::move(call->on_end), reason] { on_end(*reason); });
    call = calls_.erase(call);
    delivered = true;
  }
  return delivered;
}

std::optional<std::string> Network::DeliverTo(OpenCall& call, bool& delivered) {
  if (call.rpc && scheduler_.now() > call.deadline) call.rpc->Cancel();
  if (!call.rpc || call.rpc->cancelled()) return "BROKEN";
  if (const std::unique_ptr<google::protobuf::Message> response = call.rpc->Take()) {
    call.on_response(*response);
    delivered = true;
    return std::nullopt;
  }
  const std::optional<absl::Status> status = call.rpc->status();
  if (!status) return std::nullopt;
  if (status->ok()) return "OK";
  std::string reason = ErrorInfoOf(*status).reason();
  crash::EnterError(errors_, reason, status->message());
  return reason;
}

}  // namespace surefoot::simulation
