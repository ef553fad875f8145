// Checks a role that a request brings. This may take long, so it is work for Searches::Offload.

#pragma once

#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "server/catalog/catalog.h"
#include "surefoot/v1/role_service.pb.h"

namespace surefoot::server {

// The size of the input that a check will work on, for choosing its lane.
size_t InputBytes(const v1::PutRoleRequest& request);
size_t InputBytes(const v1::ValidateRoleRequest& request);

absl::StatusOr<v1::ValidateRoleResponse> Validate(const v1::ValidateRoleRequest& request);

// A version with no number; or INVALID_ROLE, with the first few mistakes.
absl::StatusOr<std::shared_ptr<const RoleVersion>> CheckDefinition(const v1::Role& definition);

// The same for the role of a put, with a shortcut for the many that change nothing: if the catalog
// has a version with that definition, the answer is that version, and nothing is checked again.
absl::StatusOr<std::shared_ptr<const RoleVersion>> CheckPut(const v1::PutRoleRequest& request,
                                                            Catalog& catalog);

}  // namespace surefoot::server
