#include "server/catalog/role_catalog.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/roles/check_role.h"
#include "server/store/role_table.h"

namespace surefoot::server {

absl::StatusOr<std::shared_ptr<const RoleVersion>> RoleCatalog::Current(const std::string& name) {
  if (auto kept = catalog_.FindRole(name); kept && !database_.shared()) {
    return kept;
  }
  const absl::StatusOr<std::string> etag = ReadRoleEtag(database_, name);
  SUREFOOT_TRY(etag.status());
  return Current(name, *etag);
}

absl::StatusOr<std::shared_ptr<const RoleVersion>> RoleCatalog::Current(const std::string& name,
                                                                        const std::string& etag) {
  auto kept = catalog_.FindRole(name);
  if (kept && kept->stored.etag() == etag) return kept;

  absl::StatusOr<std::optional<v1::StoredRole>> stored = ReadRole(database_, name);
  SUREFOOT_TRY(stored.status());
  if (!stored->has_value()) return RoleNotFound(name);
  SUREFOOT_ASSIGN_OR_RETURN(auto version, RoleVersion::Load(**std::move(stored)));
  catalog_.KeepRole(version);
  return version;
}

void RoleCatalog::Changed(const std::string& name, std::shared_ptr<const RoleVersion> version) {
  ++changes_;
  catalog_.ForgetRole(name);
  if (version) catalog_.KeepRole(version);
}

}  // namespace surefoot::server
