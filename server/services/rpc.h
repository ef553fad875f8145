// One RPC, as the services see it. server/transport implements it on gRPC, and tests with a fake.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "google/protobuf/message_lite.h"

namespace surefoot::server {

// What a caller may do. Each includes those before it.
enum class Scope : uint8_t { kNone, kRead, kAgent, kOperator, kAdmin };

struct Caller {
  Scope scope = Scope::kNone;
  std::string trace_id;  // From the W3C `traceparent` header, if there was one.
};

// Thread-safe. Callbacks come on any thread, and must not wait. Once the call is finished or
// cancelled it ignores all requests, and drops the callbacks that it holds.
class Rpc {
 public:
  using Callback = absl::AnyInvocable<void()>;
  using ReadCallback = absl::AnyInvocable<void(absl::Status)>;

  virtual ~Rpc() = default;

  virtual const Caller& caller() const = 0;

  // Reads the next message, but only once all that was sent has been written: so a peer that does
  // not read gets nothing more done. The status is OUT_OF_RANGE when no message will come.
  virtual void Read(google::protobuf::MessageLite& into, ReadCallback done) = 0;
  // The message no longer counts against the budget for requests. Read and Finish imply this.
  virtual void ReleaseRequest() {}

  // Messages wait for Flush or Finish, so that those of one event leave in one packet.
  virtual void Send(const google::protobuf::MessageLite& message) = 0;
  // `written`, if given, is called when the transport has taken them all. One may be pending.
  virtual void Flush(Callback written) = 0;
  virtual void Finish(const absl::Status& status) = 0;

  // The peer gave up or is gone. If that is so already, `cancelled` is called at once.
  virtual void OnCancel(Callback cancelled) = 0;
  virtual bool cancelled() const = 0;
};

using RpcPtr = std::shared_ptr<Rpc>;

// Calls `done` with the next message, as an absl::StatusOr<std::unique_ptr<Message>>: to move a
// message that has maps costs as much as to parse a small one.
template <typename Message, typename Done>
void Receive(Rpc& rpc, Done done) {
  auto message = std::make_unique<Message>();
  Message& into = *message;
  rpc.Read(into, [message = std::move(message),
                  done = std::move(done)](const absl::Status& status) mutable {
    using Received = absl::StatusOr<std::unique_ptr<Message>>;
    done(status.ok() ? Received(std::move(message)) : Received(status));
  });
}

// Ends a call that has one response.
template <typename Response>
void Reply(Rpc& rpc, const absl::StatusOr<Response>& response) {
  if (response.ok()) rpc.Send(*response);
  rpc.Finish(response.status());
}

}  // namespace surefoot::server
