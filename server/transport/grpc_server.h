#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/options.h"
#include "server/transport/open_calls.h"

namespace surefoot::server {

inline constexpr size_t kMaxRequestBytes = 8 << 20;

struct ServedMethod {
  ServedMethod(const google::protobuf::MethodDescriptor& method, size_t most_request_bytes,
               prometheus::Registry& registry)
      : descriptor(method),
        kind{.metrics{registry, method},
             .request_type = *method.input_type(),
             .most_request_bytes = most_request_bytes} {}

  const google::protobuf::MethodDescriptor& descriptor;
  CallKind kind;
  std::function<void(const std::shared_ptr<GrpcCall>&)> admit;
};

// One of gRPC's servers, with its port, its connections and its threads.
class GrpcServer {
 public:
  struct Setup {
    const Options& options;
    std::string address;
    absl::Duration connection_age;  // After which a client is asked to connect again.
    std::deque<ServedMethod>& methods;
    OpenCalls& calls;
  };

  // What the setup refers to must outlive the server.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const Setup& setup);

  // Gives open calls a moment to end, cancels the rest, and waits until all have been destroyed.
  virtual ~GrpcServer() = default;

  // With the port that was picked, if the setup said 0.
  virtual const std::string& address() const = 0;

  // Frees the port, and asks every client to connect again (GOAWAY). Open calls go on.
  virtual void Retire() = 0;
  // It is retired, and its last connection has closed.
  virtual bool deserted() const = 0;
};

}  // namespace surefoot::server
