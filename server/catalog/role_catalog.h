#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "planner/planning/planner.h"
#include "server/store/database.h"
#include "surefoot/v1/role_service.pb.h"

namespace surefoot::server {

// A world with the planner that keeps its compiled form. Shared among threads.
struct Model {
  static absl::StatusOr<std::shared_ptr<const Model>> Create(std::shared_ptr<const Role> role,
                                                             const ObjectsByType& objects = {});

  explicit Model(const std::shared_ptr<const World>& world) : world(world), planner(world) {}

  std::shared_ptr<const World> world;
  Planner planner;
};

struct RoleVersion {
  v1::StoredRole stored;
  std::shared_ptr<const Role> role;
  std::shared_ptr<const Model> model;  // Of every instance that adds no objects.
};

// The current versions of the stored roles, checked once and kept in memory.
class RoleCatalog {
 public:
  explicit RoleCatalog(Database& database) : database_(database) {}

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
  void Keep(std::shared_ptr<const RoleVersion> version);

  Database& database_;
  absl::flat_hash_map<std::string, std::shared_ptr<const RoleVersion>> roles_;
  size_t bytes_ = 0;
  uint64_t changes_ = 0;
};

absl::Status RoleNotFound(const std::string& name);

}  // namespace surefoot::server
