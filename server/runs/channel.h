#pragma once

#include <memory>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot::server {

struct Offer;

// The way between one run and its agent. It need not be a whole stream.
//
// Thread-safe. Callbacks come on any thread, and must not wait. Once the channel is closed or
// broken it ignores all requests, and drops the callbacks that it holds.
class RunChannel {
 public:
  using Callback = absl::AnyInvocable<void()>;
  using Receiver = absl::AnyInvocable<void(absl::StatusOr<std::unique_ptr<v1::AgentMessage>>)>;

  virtual ~RunChannel() = default;

  // Gets the agent's next message, once it has taken all that was sent. The error is OUT_OF_RANGE
  // when no message will come.
  virtual void Receive(Receiver receiver) = 0;

  // Messages wait for Flush or Close, so that those of one event leave together.
  virtual void Send(v1::ServiceMessage& message) = 0;
  // `taken`, if given, is called when the transport has taken them all. One may be pending.
  virtual void Flush(Callback taken) = 0;
  virtual void Close(const absl::Status& status) = 0;

  // The agent gave up or is gone. If that is so already, `broken` is called at once.
  virtual void OnBroken(Callback broken) = 0;
  virtual bool broken() const = 0;

  virtual const std::string& trace_id() const = 0;
  // For a worker's run, what it was assigned.
  virtual const Offer* offer() const { return nullptr; }
};

}  // namespace surefoot::server
