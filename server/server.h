#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/options.h"

namespace surefoot::server {

// The whole service, listening. Destroying it shuts it down cleanly: health turns to NOT_SERVING,
// new runs are refused, and bodies that are out get the grace time to finish.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options);
  virtual ~Server() = default;

  // As `host:port`, with the port that was picked if the options said 0.
  virtual const std::string& address() const = 0;
  // Likewise; empty if there are no metrics.
  virtual const std::string& metrics_address() const = 0;
};

}  // namespace surefoot::server
