#pragma once

#include <memory>

#include "absl/status/status.h"
#include "server/services/backend.h"

namespace surefoot::server {

// Makes the stored instances of a role fit its next version with their state unchanged, or says
// ROLE_INCOMPATIBLE and why. With `discard`, values that have no place are deleted instead.
// It belongs in the exclusive transaction that writes `next`.
//
// An instance stores only the values that have changed, so a version that merely adds to the
// role costs nothing here. One that takes something away, or changes a type, reads every instance.
absl::Status CarryInstancesOver(Backend& backend, const std::shared_ptr<const RoleVersion>& current,
                                const std::shared_ptr<const RoleVersion>& next, bool discard);

}  // namespace surefoot::server
