#include "server/catalog/role_catalog.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/roles/check_role.h"
#include "server/store/role_table.h"

namespace surefoot::server {

absl::StatusOr<std::shared_ptr<const Model>> Model::Create(std::shared_ptr<const Role> role,
                                                           const ObjectsByType& objects) {
  const absl::StatusOr<std::shared_ptr<const World>> world =
      World::Create(std::move(role), objects);
  SUREFOOT_TRY(WithReason(v1::ERROR_REASON_INVALID_REQUEST, world.status()));
  return std::make_shared<const Model>(*world);
}

absl::StatusOr<std::shared_ptr<const RoleVersion>> RoleCatalog::Current(const std::string& name) {
  if (const auto kept = roles_.find(name); kept != roles_.end() && !database_.shared()) {
    return kept->second;
  }
  const absl::StatusOr<std::string> etag = ReadRoleEtag(database_, name);
  SUREFOOT_TRY(etag.status());
  return Current(name, *etag);
}

absl::StatusOr<std::shared_ptr<const RoleVersion>> RoleCatalog::Current(const std::string& name,
                                                                        const std::string& etag) {
  const auto kept = roles_.find(name);
  if (kept != roles_.end() && kept->second->stored.etag() == etag) return kept->second;

  absl::StatusOr<std::optional<v1::StoredRole>> stored = ReadRole(database_, name);
  SUREFOOT_TRY(stored.status());
  if (!stored->has_value()) return RoleNotFound(name);
  const CheckedRole checked = CheckRole((*stored)->role());
  if (!checked.role) {
    return Error(v1::ERROR_REASON_INTERNAL,
                 absl::StrCat("the stored role `", name,
                              "` fails its checks: ", ToString(checked.diagnostics.front())));
  }
  absl::StatusOr<std::shared_ptr<const Model>> model = Model::Create(checked.role);
  SUREFOOT_TRY(model.status());
  auto version = std::make_shared<const RoleVersion>(
      RoleVersion{**std::move(stored), checked.role, *std::move(model)});
  Keep(version);
  return version;
}

void RoleCatalog::Changed(const std::string& name, std::shared_ptr<const RoleVersion> version) {
  ++changes_;
  roles_.erase(name);
  if (version) Keep(std::move(version));
}

// Few servers have enough roles to fill the catalog, so a full one just starts again.
void RoleCatalog::Keep(std::shared_ptr<const RoleVersion> version) {
  constexpr size_t kMaxDefinitionBytes = 16 << 20;
  constexpr size_t kOverhead = 1 << 10;
  if (bytes_ > kMaxDefinitionBytes) {
    roles_.clear();
    bytes_ = 0;
  }
  bytes_ += version->stored.ByteSizeLong() + kOverhead;
  const std::string name = version->role->name;
  roles_[name] = std::move(version);
}

absl::Status RoleNotFound(const std::string& name) {
  return Error(v1::ERROR_REASON_ROLE_NOT_FOUND, absl::StrCat("there is no role `", name, "`"));
}

}  // namespace surefoot::server
