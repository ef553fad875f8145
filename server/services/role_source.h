// Checks a role that a request brings. This may take long, so it is work for a worker.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "planner/base/error.h"
#include "planner/formats/role_file.h"
#include "server/catalog/role_catalog.h"

namespace surefoot::server {

RoleFile CheckDefinition(const v1::Role& definition);

// For a request with the fields `role` and `source`.
template <typename Request>
absl::StatusOr<RoleFile> CheckRequestedRole(const Request& request) {
  if (request.has_role()) return CheckDefinition(request.role());
  if (request.has_source()) {
    return ReadRoleFile(request.source().text(), request.source().filename());
  }
  return Error(v1::ERROR_REASON_INVALID_REQUEST, "give the role as `role` or as `source`");
}

absl::StatusOr<v1::ValidateRoleResponse> Validate(const v1::ValidateRoleRequest& request);

// A version with no number yet; or INVALID_ROLE, with the first few mistakes.
absl::StatusOr<std::shared_ptr<RoleVersion>> Compile(absl::StatusOr<RoleFile> checked);

}  // namespace surefoot::server
