#pragma once

#include "absl/status/status.h"
#include "server/driver/driver.h"

namespace surefoot::server {

// Takes this server's lease, and sets the loop its recurring chores: renewing that lease, ending
// abandoned runs, deleting old ones, hearing from other servers, and updating gauges.
// Call it on the loop's thread, or before the loop runs.
absl::Status StartJanitor(Driver& driver);

}  // namespace surefoot::server
