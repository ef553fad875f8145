// Recurring work that goes by instances' statuses. The janitor runs it, on the loop.

#pragma once

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/services/backend.h"

namespace surefoot::server {

using ChoreDone = absl::AnyInvocable<void(const absl::StatusOr<Progress>&)>;

// A portion of those whose retention has passed.
void DeleteFinishedInstances(Backend& backend, ChoreDone done);

// Sets the gauges of instances by status. To count takes time in proportion to their number, so the
// more there are, the more calls it lets pass.
class StatusGauges {
 public:
  void Update(Backend& backend, ChoreDone done);

 private:
  absl::Duration next_count_ = -absl::InfiniteDuration();
};

}  // namespace surefoot::server
