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
  static absl::StatusOr<std::unique_ptr<Listener>> Start(const Options& options, Access access,
                                                         std::vector<Route> routes,
                                                         prometheus::Registry& registry);

  // Gives open calls a moment to end and cancels the rest. It waits until the services have let
  // go of them all, so the loop must still be running.
  virtual ~Listener() = default;

  virtual const std::string& address() const = 0;
};

}  // namespace surefoot::server
