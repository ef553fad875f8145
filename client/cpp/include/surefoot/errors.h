#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "surefoot/v1/error.pb.h"
#include "surefoot/v1/run.pb.h"

namespace grpc {
class Status;
}

namespace surefoot::client {

// Keeps the code, the message and the service's ErrorInfo.
absl::Status FromGrpc(const grpc::Status& status);

// Why the service refused a call. ERROR_REASON_UNSPECIFIED for any other error.
v1::ErrorReason ReasonOf(const absl::Status& status);
std::optional<v1::ErrorInfo> ErrorInfoOf(const absl::Status& status);

// The error of a run that was carried out and did not succeed. FailedRunOf gives the result back,
// and nothing for any other error.
absl::Status PlanningFailure(const v1::RunResult& result);
std::optional<v1::RunResult> FailedRunOf(const absl::Status& status);

struct FailedOptions {
  // Nothing happened, as with a declined card, so the next attempt gets a new idempotency key.
  bool new_key = false;
  // False gives the call up at once, whatever its `max_attempts`.
  bool retry = true;
};

// For a body to return, to say more of its failure than any other error does.
absl::Status Failed(const std::string& why, FailedOptions options = {});

// For a body to return when it cannot tell whether it took effect. The step is then in doubt.
absl::Status OutcomeUnknown(const std::string& why);
bool IsOutcomeUnknown(const absl::Status& status);

}  // namespace surefoot::client
