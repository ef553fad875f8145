#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "prometheus/registry.h"
#include "server/options.h"
#include "server/services/routes.h"
#include "server/transport/access.h"

namespace surefoot::server {

// The gRPC server and its threads. It authenticates each call, and hands it to its route.
class Listener {
 public:
  // `options` must outlive it.
  static absl::StatusOr<std::unique_ptr<Listener>> Start(const Options& options, Access access,
                                                         bool among_replicas,
                                                         std::vector<Route> routes,
                                                         prometheus::Registry& registry);

  // Gives open calls a moment to end and cancels the rest. It waits until the services have let
  // go of them all, so the loop must still be running.
  virtual ~Listener() = default;

  virtual const std::string& address() const = 0;

  // These two move clients to other replicas, and do nothing on a server that is alone. Open calls
  // go on. They are for any thread, and do not wait.
  //
  // While it sheds, it asks each client to connect again: at once, or soon after it has connected.
  virtual void ShedClients(bool shed) = 0;
  // Asks the same, and closes the port for good.
  virtual void Drain() = 0;
};

}  // namespace surefoot::server
