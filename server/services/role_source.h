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

// The catalog's version of the role, if that has the put's definition, as with most puts; or null.
// It takes far less time than a check.
std::shared_ptr<const RoleVersion> FindUnchanged(const v1::PutRoleRequest& request,
                                                 Catalog& catalog);
// That version, or else the put's role, checked as by CheckDefinition.
absl::StatusOr<std::shared_ptr<const RoleVersion>> CheckPut(const v1::PutRoleRequest& request,
                                                            Catalog& catalog);

}  // namespace surefoot::server
