#pragma once

#include <memory>
#include <mutex>

#include "absl/container/flat_hash_set.h"
#include "grpc/health/v1/health.pb.h"
#include "server/driver/rpc.h"

namespace surefoot::server {

// The standard gRPC health service. Thread-safe, and answers without the loop, so that neither a
// slow store nor a long queue makes a live server look dead.
class Health {
 public:
  void Check(const grpc::health::v1::HealthCheckRequest& request, Rpc& rpc);
  void Watch(const grpc::health::v1::HealthCheckRequest& request, const RpcPtr& rpc);

  // From now on the answer is NOT_SERVING.
  void StopServing();

 private:
  std::mutex mutex_;
  bool serving_ = true;
  absl::flat_hash_set<RpcPtr> watchers_;
};

}  // namespace surefoot::server
