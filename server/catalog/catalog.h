#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "planner/planning/planner.h"
#include "server/catalog/cache.h"
#include "server/catalog/role_version.h"

namespace surefoot::server {

// What has been compiled for one version of a role and one set of objects. Shared among threads.
struct SharedModel {
  SharedModel(std::shared_ptr<const RoleVersion> role, const std::shared_ptr<const World>& world,
              int64_t sole_user)
      : role(std::move(role)), world(world), sole_user(sole_user), planner(world) {}

  const std::shared_ptr<const RoleVersion> role;  // Null for a role that a request brought.
  const std::shared_ptr<const World> world;
  const int64_t sole_user;
  const Planner planner;
  std::atomic<size_t> counted_bytes = 0;  // What the cache was last told.
};

// The checked roles and compiled models that are in memory. It never reads the store: whoever
// loads a role, or learns that it has changed, tells the catalog. Thread-safe.
class Catalog {
 public:
  explicit Catalog(size_t cache_size) : cache_(cache_size) {}

  // The version last given to KeepRole, if the cache or anyone else still holds it; or null.
  std::shared_ptr<const RoleVersion> FindRole(const std::string& name);
  void KeepRole(const std::shared_ptr<const RoleVersion>& version);
  void ForgetRole(const std::string& name);

  // The model that all worlds with these objects share. `world` is of `role`; if that is null,
  // the model is the caller's alone. See also Search::sole_user.
  std::shared_ptr<SharedModel> ModelFor(const std::shared_ptr<const RoleVersion>& role,
                                        const std::shared_ptr<const World>& world,
                                        int64_t sole_user);
  // Counts what planning has added to the model.
  void Recount(const std::shared_ptr<SharedModel>& model);

  Cache& cache() { return cache_; }

 private:
  Cache cache_;
  std::mutex mutex_;
  NameMap<std::weak_ptr<const RoleVersion>> roles_;
  size_t roles_after_sweep_ = 0;
};

}  // namespace surefoot::server
