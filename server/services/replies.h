// The two ways in which handlers answer a call that has one response.

#pragma once

#include <memory>
#include <utility>

#include "server/services/backend.h"
#include "server/services/rpc.h"

namespace surefoot::server {

// Answers with what `read(Database&)` returns, from the store's own thread.
template <typename Read>
void ReplyFromStore(Backend& backend, Lane lane, RpcPtr rpc, Read read) {
  auto read_if_wanted = [&call = *rpc, read = std::move(read)](Database& database) {
    return call.cancelled() ? absl::CancelledError() : read(database);
  };
  backend.store.RunAndStay(lane, std::move(read_if_wanted),
                           [rpc = std::move(rpc)](const auto& response) { Reply(*rpc, response); });
}

// An operation on an instance that answers a call. Its Decide fills in `response_`, which leaves
// once the decision is stored.
template <typename Request, typename Response>
class Replying : public Operation {
 public:
  Replying(Backend& backend, Request request, RpcPtr rpc)
      : backend_(backend), request_(std::move(request)), rpc_(std::move(rpc)) {}

  void Answer(const InstanceView& /*view*/) override { rpc_->Send(response_); }
  void Finish(Mailbox& /*mailbox*/, const absl::Status& status) override { rpc_->Finish(status); }
  bool unwanted() const override { return rpc_->cancelled(); }

 protected:
  Backend& backend_;
  const Request request_;
  const RpcPtr rpc_;
  Response response_;
};

}  // namespace surefoot::server
