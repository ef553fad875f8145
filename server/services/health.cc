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

bool Health::serving() {
  const std::lock_guard lock(mutex_);
  return IsServing();
}

void Health::OnChange(std::function<void(bool serving)> observer) {
  const std::lock_guard lock(mutex_);
  observers_.push_back(std::move(observer));
}

void Health::Change(bool& condition, bool value) {
  const std::lock_guard lock(mutex_);
  const bool was_serving = IsServing();
  condition = value;
  if (IsServing() == was_serving) return;
  if (stopping_) observers_.clear();
  for (const auto& observer : observers_) observer(IsServing());
  for (const RpcPtr& rpc : watchers_) {
    SendStatus(*rpc);
    rpc->Flush(nullptr);
  }
}

void Health::SendStatus(Rpc& rpc) const {
  SendHealth(rpc, IsServing() ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING);
}

}  // namespace surefoot::server
