#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "server/services/rpc.h"

namespace surefoot::server {

// An RPC with the test at its other end. Thread-safe.
class FakeRpc final : public Rpc {
 public:
  FakeRpc(const google::protobuf::MethodDescriptor& method, Scope scope)
      : method_(method), caller_{.scope = scope} {}

  // The client's side. `text` is a request in text format; for a run, the AgentMessage in it.
  void Write(const std::string& text);
  void Write(const google::protobuf::Message& request);
  void CloseWrites();
  void Cancel();
  // While paused, nothing that the server sends counts as written.
  void Pause(bool paused);
  // The next response; null if there is none. With `wait`, null only when the call is over.
  std::unique_ptr<google::protobuf::Message> Take(bool wait = false);
  // Set once the server has finished the call.
  std::optional<absl::Status> status() const;

  // The server's side.
  const Caller& caller() const override { return caller_; }
  void Read(google::protobuf::MessageLite& into, ReadCallback done) override;
  void Send(const google::protobuf::MessageLite& message) override;
  void Flush(Callback written) override;
  void Finish(const absl::Status& status) override;
  void OnCancel(Callback cancelled) override;
  bool cancelled() const override;

 private:
  // Makes the change under the lock, then calls the callbacks that have become due.
  template <typename Change>
  void Update(Change change);

  const google::protobuf::MethodDescriptor& method_;
  const Caller caller_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> requests_;
  std::deque<std::string> responses_;
  size_t flushed_ = 0;
  bool writes_closed_ = false;
  bool paused_ = false;
  bool cancelled_ = false;
  std::optional<absl::Status> status_;
  google::protobuf::MessageLite* read_into_ = nullptr;
  ReadCallback on_read_;
  Callback on_written_;
  Callback on_cancel_;
};

}  // namespace surefoot::server
