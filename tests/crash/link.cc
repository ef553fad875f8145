#include "tests/crash/link.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "absl/time/clock.h"
#include "tests/crash/shopkeeper.h"

namespace surefoot::crash {

Link::Link(const Site& site, int instance)
    : site_(site),
      instance_(InstanceName(instance)),
      ledger_(site.LedgerPath(instance)),
      channels_(site.replicas) {}

void Link::Use(int replica, absl::Duration patience) {
  replica_ = replica;
  patience_ = patience;
}

std::optional<v1::Instance> Link::Get() {
  v1::GetInstanceRequest request;
  request.set_name(instance_);
  const auto response = Call(&v1::InstanceService::Stub::GetInstance, request);
  return response ? std::optional(response->instance()) : std::nullopt;
}

bool Link::Update(const std::string& variable, int64_t value) {
  v1::UpdateInstanceRequest request;
  request.set_name(instance_);
  (*request.mutable_state())[variable].set_int_value(value);
  return Call(&v1::InstanceService::Stub::UpdateInstance, request).has_value();
}

const std::shared_ptr<grpc::Channel>& Link::channel() {
  std::shared_ptr<grpc::Channel>& channel = channels_[replica_];
  if (!channel) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    channel = grpc::CreateCustomChannel(site_.Address(replica_), grpc::InsecureChannelCredentials(),
                                        arguments);
  }
  return channel;
}

std::unique_ptr<grpc::ClientContext> Link::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(absl::ToChronoTime(absl::Now() + patience_));
  return context;
}

std::string Link::Conclude(const grpc::Status& status, const grpc::ClientContext& context) {
  if (status.ok()) return "OK";
  absl::SleepFor(absl::Milliseconds(15));  // Every caller tries again.
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto trailer = trailers.find("surefoot-reason");
  if (trailer == trailers.end()) {
    channels_[replica_] = nullptr;  // A new channel does not wait out gRPC's back-off.
    return "BROKEN";
  }
  std::string reason(trailer->second.data(), trailer->second.size());
  EnterError(ledger_, reason, status.error_message());
  return reason;
}

}  // namespace surefoot::crash
