// What the library itself asks of an error.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "surefoot/v1/error.pb.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot::client {

absl::Status ServiceError(absl::StatusCode code, const std::string& message,
                          const v1::ErrorInfo& info);

// The connection or the replica failed, so the same call may succeed on a new connection.
bool IsOutage(const absl::Status& status);
// Trying again would not mend it. Only the service can say so: a proxy's 404 may pass.
bool IsLasting(const absl::Status& status);

// For what a body returned: its outcome with the flags of Failed, and its text for people.
v1::ActionResult OutcomeOf(const absl::Status& status);
// It was made by Failed or OutcomeUnknown.
bool StatesOutcome(const absl::Status& status);
std::string Describe(const absl::Status& status);

}  // namespace surefoot::client
