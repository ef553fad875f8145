#include "server/services/health.h"

#include <utility>

#include "absl/strings/match.h"
#include "google/protobuf/descriptor.h"
#include "planner/base/error.h"

namespace surefoot::server {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

// The empty name stands for the whole server.
bool IsServed(const std::string& service) {
  return service.empty() || (absl::StartsWith(service, "surefoot.") &&
                             google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
                                 service) != nullptr);
}

void SendHealth(Rpc& rpc, HealthCheckResponse::ServingStatus status) {
  HealthCheckResponse response;
  response.set_status(status);
  rpc.Send(response);
}

}  // namespace

void Health::Check(const HealthCheckRequest& request, Rpc& rpc) {
  if (!IsServed(request.service())) {
    return rpc.Finish(Error(v1::ERROR_REASON_SERVICE_NOT_FOUND, "this server has no such service"));
  }
  {
    const std::lock_guard lock(mutex_);
    SendStatus(rpc);
  }
  rpc.Finish(absl::OkStatus());
}

void Health::Watch(const HealthCheckRequest& request, const RpcPtr& rpc) {
  if (IsServed(request.service())) {
    const std::lock_guard lock(mutex_);
    SendStatus(*rpc);
    watchers_.insert(rpc);
  } else {
    SendHealth(*rpc, HealthCheckResponse::SERVICE_UNKNOWN);
  }
  rpc->Flush(nullptr);
  rpc->OnCancel([this, rpc] {
    const std::lock_guard lock(mutex_);
    watchers_.erase(rpc);
  });
}

bool Health::writable() {
  const std::lock_guard lock(mutex_);
  return writable_;
}

void Health::Change(bool& condition, bool value) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(condition, value) == value) return;
  for (const RpcPtr& rpc : watchers_) {
    SendStatus(*rpc);
    rpc->Flush(nullptr);
  }
}

// Requires the lock.
void Health::SendStatus(Rpc& rpc) const {
  const bool serving = leased_ && writable_ && !stopping_;
  SendHealth(rpc, serving ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING);
}

}  // namespace surefoot::server
