#pragma once

#include <functional>

#include "absl/status/status.h"
#include "server/services/backend.h"

namespace surefoot::server {

// Takes this server's lease, and sets the loop its recurring chores: renewing that lease, ending
// abandoned runs, deleting old ones, hearing from other servers, and updating gauges.
// Call it on the loop, or before the loop runs.
// `on_lease` hears after each attempt whether the lease could be renewed.
absl::Status StartJanitor(Backend& backend, std::function<void(bool)> on_lease);

}  // namespace surefoot::server
