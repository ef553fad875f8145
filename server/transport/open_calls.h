#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "server/transport/grpc_call.h"

namespace surefoot::server {

// Makes the calls, and knows of all that exist. Every second it cancels those whose peers hold
// memory by neither sending nor reading. Thread-safe.
class OpenCalls {
 public:
  OpenCalls();
  ~OpenCalls();

  std::shared_ptr<GrpcCall> Make(CallKind& kind, CallQueue& queue);
  // Until every call of the queue has been destroyed.
  void WaitForNone(const CallQueue& queue);

 private:
  void Destroy(GrpcCall* call, const CallQueue& queue);
  void Patrol();

  UnsentBytes unsent_;
  std::mutex mutex_;
  std::condition_variable changed_;
  absl::flat_hash_set<GrpcCall*> calls_;
  absl::flat_hash_map<const CallQueue*, size_t> undestroyed_;
  bool stopping_ = false;
  RequestReader reader_;
  std::thread patrol_;
};

}  // namespace surefoot::server
