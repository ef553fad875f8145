#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "grpc/health/v1/health.pb.h"
#include "server/services/rpc.h"

namespace surefoot::server {

// The standard gRPC health service. Thread-safe, and answers without the loop, so that neither a
// slow store nor a long queue makes a live server look dead.
class Health {
 public:
  void Check(const grpc::health::v1::HealthCheckRequest& request, Rpc& rpc);
  void Watch(const grpc::health::v1::HealthCheckRequest& request, const RpcPtr& rpc);

  // A replica without its lease is cut off from the store, and is NOT_SERVING.
  void SetLeased(bool leased) { Change(leased_, leased); }
  // So is one that cannot get all its connections,
  void SetConnected(bool connected) { Change(connected_, connected); }
  // and a server whose store takes no writes, as on a full disk.
  void SetWritable(bool writable) { Change(writable_, writable); }
  bool writable();
  // From now on the answer is NOT_SERVING.
  void StopServing() { Change(stopping_, true); }

  bool serving();
  // Calls `observer` with each new answer, on any thread, until the server begins to stop. It must
  // not wait, or use this object.
  void OnChange(std::function<void(bool serving)> observer);

 private:
  void Change(bool& condition, bool value);
  // These two require the lock.
  bool IsServing() const { return leased_ && connected_ && writable_ && !stopping_; }
  void SendStatus(Rpc& rpc) const;

  std::mutex mutex_;
  bool leased_ = true;
  bool connected_ = true;
  bool writable_ = true;
  bool stopping_ = false;
  absl::flat_hash_set<RpcPtr> watchers_;
  std::vector<std::function<void(bool)>> observers_;
};

}  // namespace surefoot::server
