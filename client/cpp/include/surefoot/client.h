#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "surefoot/errors.h"
#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/planner_service.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "surefoot/v1/run_service.pb.h"
#include "surefoot/value.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace surefoot::client {

class Transport;
class Work;

// Objects, by the name of their type.
using Objects = std::map<std::string, std::vector<std::string>>;

// An empty string means the environment variable named beside it.
struct ConnectOptions {
  std::string address;   // SUREFOOT_SERVER, or else 127.0.0.1:50051.
  std::string token;     // SUREFOOT_TOKEN.
  std::string tls_ca;    // SUREFOOT_TLS_CA. These three name PEM files, and any turns TLS on.
  std::string tls_cert;  // SUREFOOT_CLIENT_CERT.
  std::string tls_key;   // SUREFOOT_CLIENT_KEY.
  bool tls = false;      // Use TLS even with no file: trust the system's authorities.
  bool use_environment = true;
  // For each unary call, and for the service to come back after an outage.
  absl::Duration timeout = absl::Seconds(10);
};

// A connection to the service. Thread-safe; copies share it.
class Client {
 public:
  // Does not wait for the service: the first call finds out whether it is there.
  static absl::StatusOr<Client> Connect(ConnectOptions options = {});

  // Creates an instance for workers to serve. If it exists, it is returned as it is.
  absl::StatusOr<v1::Instance> Start(const std::string& role, const std::string& instance,
                                     const State& state = {}, const Objects& objects = {}) const;
  // Waits until it is neither READY nor RUNNING, or gives DEADLINE_EXCEEDED.
  absl::StatusOr<v1::Instance> Wait(const std::string& instance,
                                    absl::Duration timeout = absl::InfiniteDuration(),
                                    const std::stop_token& stop = {}) const;
  absl::StatusOr<v1::Instance> Get(const std::string& instance) const;
  // The instances that match, through all the pages, without their state.
  absl::StatusOr<std::vector<v1::Instance>> List(v1::ListInstancesRequest filter = {},
                                                 size_t limit = SIZE_MAX) const;
  // Takes back the give-ups of one instance, or of those that match: by default, the STUCK.
  absl::Status Retry(const std::string& instance) const;
  absl::StatusOr<std::vector<std::string>> Retry(v1::ListInstancesRequest filter) const;
  // Adds objects, reports values such as an approval, and removes objects: all or nothing.
  absl::Status Update(const std::string& instance, const State& state, const Objects& objects = {},
                      const std::vector<std::string>& remove_objects = {}) const;

  // Makes the unary call that takes this request: `Call<v1::GetRunResponse>(request)`.
  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request) const {
    Response response;
    if (absl::Status status = Call(request, response); !status.ok()) return status;
    return response;
  }
  absl::Status Call(const google::protobuf::Message& request, google::protobuf::Message& response,
                    const std::stop_token& stop = {}) const;

  // The whole plan, steps included. A stop ends the search, with CANCELLED.
  absl::StatusOr<v1::Plan> Plan(const v1::PlanRequest& request,
                                const std::stop_token& stop = {}) const;

  // A copy whose unary calls are made again after an outage, for up to the timeout. Use it only for
  // calls that are safe to repeat.
  Client Patient() const;

  // Stops the agents' calls and the workers of every copy, now and from now on. The connection goes
  // with the last copy.
  void Close() const;

  // For generated stubs: their channel, and the token for each of their calls.
  std::shared_ptr<grpc::Channel> channel() const;
  void Authorize(grpc::ClientContext& context) const;
  // FromGrpc, but an error of the connection also names the address.
  absl::Status StatusOf(const grpc::Status& status) const;

  // For the library's own use.
  Transport& transport() const { return *transport_; }
  Work& work() const { return *work_; }

 private:
  Client() = default;

  std::shared_ptr<Transport> transport_;
  std::shared_ptr<Work> work_;
  absl::Duration extra_time_;  // For each call, beyond the timeout.
  bool patient_ = false;
};

}  // namespace surefoot::client
