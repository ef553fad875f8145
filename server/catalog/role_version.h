#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/semantics/world.h"
#include "surefoot/v1/role_service.pb.h"

namespace surefoot::server {

// One version of a role, checked. Shared among threads.
struct RoleVersion {
  // Checks a role that was read from the store, which may take long. The error is INTERNAL.
  static absl::StatusOr<std::shared_ptr<const RoleVersion>> Load(v1::StoredRole stored);

  // `role` is what `stored.role()` was checked into.
  RoleVersion(v1::StoredRole stored, std::shared_ptr<const Role> role);

  v1::StoredRole stored;
  std::string definition;  // CanonicalBytes of the stored role, for comparing.
  std::shared_ptr<const Role> role;
  std::shared_ptr<const World> world;  // Of every instance that adds no objects.
  std::vector<bool> matters;           // See VariablesThatMatter.
  size_t bytes;                        // The memory of all the above.
};

// Equal for equal definitions, whether or not they spell out an implied type; within one process.
std::string CanonicalBytes(const v1::Role& definition);

absl::Status RoleNotFound(const std::string& name);

}  // namespace surefoot::server
