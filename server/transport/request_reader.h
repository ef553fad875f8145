#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <atomic>
#include <cstddef>
#include <string_view>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message_lite.h"
#include "server/base/worker_pool.h"

namespace surefoot::server {

// Parses requests, within a budget for the memory of all that are being served. Large ones are
// parsed on a thread of its own, one at a time, so that gRPC's threads go on with other calls.
// Thread-safe.
class RequestReader {
 public:
  struct Request {
    grpc::ByteBuffer& bytes;  // It is emptied.
    google::protobuf::MessageLite& into;
    const google::protobuf::Descriptor& type;
    size_t most_bytes;  // Once inflated.
    // An agent's answer is taken whatever the load, or its step would be in doubt.
    bool may_refuse;
    // Gets what was charged to the budget, for the caller to Release.
    std::atomic<size_t>& charged;
  };

  RequestReader();

  // Whether Read will be quick.
  static bool IsSmall(const grpc::ByteBuffer& bytes);
  absl::Status Read(const Request& request);
  // Has the reader's thread run a task that reads so many bytes. The error is OVERLOADED.
  absl::Status Defer(size_t bytes, bool may_refuse, absl::AnyInvocable<void()> task);

  void Release(size_t bytes) { held_bytes_ -= bytes; }

 private:
  absl::Status Charge(std::string_view bytes, const Request& request);

  std::atomic<size_t> waiting_bytes_ = 0;  // On the wire, of the deferred requests.
  std::atomic<size_t> held_bytes_ = 0;     // In memory, of the parsed ones.
  WorkerPool thread_;
};

}  // namespace surefoot::server
