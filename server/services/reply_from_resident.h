#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "server/services/backend.h"
#include "server/services/requests.h"

namespace surefoot::server {

// Answers an RPC from one operation on an instance. `decide` is
//
//   absl::StatusOr<Response>(Resident&, std::optional<InstanceWrite>&)
//
// and may be called again if its write loses a race. The response leaves once the write is stored.
template <typename Response, typename Decider>
void ReplyFromResident(Backend& backend, const std::string& name, RpcPtr rpc, Decider decide) {
  class Replier final : public Operation {
   public:
    Replier(RpcPtr rpc, Decider decide) : rpc_(std::move(rpc)), decide_(std::move(decide)) {}

    absl::Status Decide(Resident& resident, std::optional<InstanceWrite>& write) override {
      response_ = decide_(resident, write);
      return response_.status();
    }

    void Finish(Resident& /*resident*/, const absl::Status& status) override {
      if (status.ok()) return Reply(*rpc_, response_);
      rpc_->Finish(status);
    }

   private:
    RpcPtr rpc_;
    Decider decide_;
    absl::StatusOr<Response> response_;
  };

  if (const absl::Status named = CheckName(name, "name"); !named.ok()) return rpc->Finish(named);
  backend.instances.Submit(name, std::make_unique<Replier>(std::move(rpc), std::move(decide)));
}

}  // namespace surefoot::server
