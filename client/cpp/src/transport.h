#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "surefoot/client.h"

namespace grpc {
class ChannelCredentials;
}

namespace surefoot::client {

// Where the service is, and the connection to it. Thread-safe.
class Transport {
 public:
  static absl::StatusOr<std::shared_ptr<Transport>> Create(ConnectOptions options);
  Transport(ConnectOptions options, std::shared_ptr<grpc::ChannelCredentials> credentials);

  std::shared_ptr<grpc::Channel> Connection();
  // Later calls get a new connection, which a balancer may give to another replica.
  void Retire(const std::shared_ptr<grpc::Channel>& connection);

  void Authorize(grpc::ClientContext& context) const;
  absl::Status StatusOf(const grpc::Status& status) const;

  const std::string& address() const { return options_.address; }
  absl::Duration timeout() const { return options_.timeout; }
  // Requested when the client is closed.
  std::stop_source& closing() { return closing_; }

 private:
  const ConnectOptions options_;
  const std::shared_ptr<grpc::ChannelCredentials> credentials_;
  std::stop_source closing_;
  std::mutex mutex_;
  std::shared_ptr<grpc::Channel> connection_;
};

}  // namespace surefoot::client
