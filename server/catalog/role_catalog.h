#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/catalog/catalog.h"
#include "server/store/database.h"
#include "surefoot/v1/role_service.pb.h"

namespace surefoot::server {

// The current versions of the stored roles, checked once and kept in memory.
class RoleCatalog {
 public:
  RoleCatalog(Database& database, Catalog& catalog) : database_(database), catalog_(catalog) {}

  // ROLE_NOT_FOUND if there is none.
  absl::StatusOr<std::shared_ptr<const RoleVersion>> Current(const std::string& name);
  // The same, for a caller who has just read the current etag.
  absl::StatusOr<std::shared_ptr<const RoleVersion>> Current(const std::string& name,
                                                             const std::string& etag);

  // This server has changed the stored role, or may have. `version` is the new one, if known.
  void Changed(const std::string& name, std::shared_ptr<const RoleVersion> version = nullptr);
  // Counts the calls of Changed.
  uint64_t changes() const { return changes_; }

 private:
  Database& database_;
  Catalog& catalog_;
  uint64_t changes_ = 0;
};

}  // namespace surefoot::server
