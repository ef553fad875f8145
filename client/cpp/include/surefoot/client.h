#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "surefoot/errors.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/planner_service.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "surefoot/v1/run_service.pb.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace surefoot::client {

// An empty string means the environment variable named beside it.
struct ConnectOptions {
  std::string address;   // SUREFOOT_SERVER, or else 127.0.0.1:50051.
  std::string token;     // SUREFOOT_TOKEN.
  std::string tls_ca;    // SUREFOOT_TLS_CA. These three name PEM files, and any turns TLS on.
  std::string tls_cert;  // SUREFOOT_CLIENT_CERT.
  std::string tls_key;   // SUREFOOT_CLIENT_KEY.
  bool tls = false;      // Use TLS even with no file: trust the system's authorities.
  bool use_environment = true;
  // For each unary call, and for the service to come back when a result has to be delivered.
  absl::Duration timeout = absl::Seconds(10);
};

// A connection to the service. Thread-safe; copies share it.
class Client {
 public:
  // Does not wait for the service: the first call finds out whether it is there.
  static absl::StatusOr<Client> Connect(ConnectOptions options = {});

  // Makes the unary call that takes this request: `Call<v1::GetRunResponse>(request)`.
  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request) const {
    Response response;
    if (absl::Status status = Call(request, response); !status.ok()) return status;
    return response;
  }
  absl::Status Call(const google::protobuf::Message& request,
                    google::protobuf::Message& response) const;

  // The whole plan, steps included. A stop ends the search, with CANCELLED.
  absl::StatusOr<v1::Plan> Plan(const v1::PlanRequest& request,
                                const std::stop_token& stop = {}) const;

  // A copy whose unary calls wait for a service that is down, instead of failing at once.
  Client Patient() const;

  // For generated stubs: their channel, and the token for each of their calls.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  void Authorize(grpc::ClientContext& context) const;
  // FromGrpc, but an error of the connection also names the address.
  absl::Status StatusOf(const grpc::Status& status) const;

 private:
  Client() = default;

  std::shared_ptr<grpc::Channel> channel_;
  std::string address_;
  std::string authorization_;
  absl::Duration timeout_;
  bool patient_ = false;
};

}  // namespace surefoot::client
