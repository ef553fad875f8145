#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string_view>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message_lite.h"
#include "server/base/worker_pool.h"

namespace surefoot::server {

// Parses requests, within a budget for the memory of all that are being served. Large ones are
// parsed on threads of its own, so that gRPC's threads go on with other calls.
// Thread-safe.
class RequestReader {
 public:
  // What a call's latest message counts for, until the call gives it to Release.
  struct Charges {
    std::atomic<size_t> request_bytes = 0;
    std::atomic<size_t> answer_bytes = 0;
  };

  struct Request {
    grpc::ByteBuffer& bytes;  // It is emptied.
    google::protobuf::MessageLite& into;
    const google::protobuf::Descriptor& type;
    size_t most_bytes;  // Once inflated.
    // An agent's answer is never refused for the load, or its step would be in doubt. A large one
    // waits for room instead.
    bool may_refuse;
    Charges& charges;
  };

  RequestReader();

  // Whether Read will be quick.
  static bool IsSmall(const grpc::ByteBuffer& bytes);
  absl::Status Read(const Request& request);
  // Has one of the reader's threads run a task that reads so many bytes. The error is OVERLOADED.
  absl::Status Defer(size_t bytes, bool may_refuse, absl::AnyInvocable<void()> task);

  void Release(Charges& charges);

 private:
  absl::Status Charge(std::string_view bytes, const Request& request);

  std::atomic<size_t> waiting_bytes_ = 0;  // On the wire, of the deferred requests.
  std::atomic<size_t> held_bytes_ = 0;     // In memory, of the parsed ones.
  std::mutex mutex_;
  std::condition_variable answer_released_;
  size_t answer_bytes_ = 0;  // In memory, of the large answers.
  WorkerPool thread_;
  WorkerPool answer_thread_;
};

}  // namespace surefoot::server
