#pragma once

#include "absl/status/status.h"
#include "server/services/backend.h"
#include "server/services/health.h"

namespace surefoot::server {

// Takes this server's lease, and sets the loops their recurring chores: renewing that lease, ending
// abandoned runs, deleting what is no longer needed, hearing from other servers, and keeping the
// gauges and `health` up to date. Call it before the loops run.
absl::Status StartJanitor(Backend& backend, Health& health);

}  // namespace surefoot::server
