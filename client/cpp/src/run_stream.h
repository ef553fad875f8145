#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "absl/time/time.h"
#include "grpcpp/generic/generic_stub.h"
#include "surefoot/client.h"

namespace surefoot::client {

// One call of Think or ExecuteViaHandle, driven by the caller's thread. A body can look ahead for
// the end of its run, with no other thread to watch for it.
class RunStream {
 public:
  RunStream(const Client& client, v1::RunMode mode, const std::stop_token& stop);
  ~RunStream();

  // A message that cannot be sent shows as the end of the stream.
  void Send(v1::AgentMessage message);
  // False at the end of the stream.
  bool Receive(v1::ServiceMessage& message);
  // Whether Receive would return without waiting. Safe to call from several threads.
  bool WaitForMessage(absl::Duration timeout);
  // The call's status. Only after a RunResult or the end of the stream.
  absl::Status Finish();

 private:
  // Each flag is also the tag of its operation, which clears it by completing.
  void Await(const bool& busy);
  bool Poll(absl::Time deadline);
  void BeginRead();

  const Client& client_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  // Both RPCs' envelopes have the same wire format.
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::ThinkRequest, v1::ThinkResponse>> call_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  std::mutex waiter_;
  v1::ThinkResponse incoming_;
  bool requested_ = false;  // `incoming_` is on its way or waits to be received.
  bool reading_ = false;
  bool writing_ = false;
  bool finishing_ = false;
  bool open_ = true;
  bool finished_ = false;
};

}  // namespace surefoot::client
