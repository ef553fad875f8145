#include "server/catalog/catalog.h"

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace surefoot::server {
namespace {

// The address tells versions apart, since a cached model keeps its version alive.
class ModelKey {
 public:
  ModelKey(const RoleVersion& role, const World& world, int64_t sole_user)
      : words_{std::bit_cast<uintptr_t>(&role), sole_user == 0 ? world.objects().fingerprint() : 0,
               static_cast<uint64_t>(sole_user)} {}

  std::string_view text() const {
    return {reinterpret_cast<const char*>(words_.data()), sizeof(words_)};
  }

 private:
  std::array<uint64_t, 3> words_;
};

}  // namespace

std::shared_ptr<const RoleVersion> Catalog::FindRole(const std::string& name) {
  if (const std::shared_ptr<void> cached = cache_.Find(Cache::Kind::kRole, name)) {
    return std::static_pointer_cast<const RoleVersion>(cached);
  }
  const std::lock_guard lock(mutex_);
  const auto found = roles_.find(name);
  return found == roles_.end() ? nullptr : found->second.lock();
}

void Catalog::KeepRole(const std::shared_ptr<const RoleVersion>& version) {
  const std::lock_guard lock(mutex_);
  roles_[version->role->name] = version;
  cache_.Keep(Cache::Kind::kRole, version->role->name,
              std::const_pointer_cast<RoleVersion>(version), {.role = SharedPart(*version)});
  if (roles_.size() > 2 * roles_after_sweep_) {
    absl::erase_if(roles_, [](const auto& entry) { return entry.second.expired(); });
    roles_after_sweep_ = roles_.size();
  }
}

void Catalog::ForgetRole(const std::string& name) {
  const std::lock_guard lock(mutex_);
  roles_.erase(name);
  cache_.Take(Cache::Kind::kRole, name);
}

std::shared_ptr<SharedModel> Catalog::ModelFor(const std::shared_ptr<const RoleVersion>& role,
                                               const std::shared_ptr<const World>& world,
                                               int64_t sole_user) {
  if (role != nullptr) {
    auto model = std::static_pointer_cast<SharedModel>(
        cache_.Find(Cache::Kind::kModel, ModelKey(*role, *world, sole_user).text()));
    if (model != nullptr &&
        (model->world == world || model->world->objects().HasSameObjects(world->objects()))) {
      return model;
    }
  }
  auto model = std::make_shared<SharedModel>(role, world, sole_user);
  Recount(model);
  return model;
}

void Catalog::Recount(const std::shared_ptr<SharedModel>& model) {
  if (model->role == nullptr) return;
  const size_t bytes = sizeof(SharedModel) + model->planner.bytes();
  if (model->counted_bytes.exchange(bytes) == bytes) return;
  cache_.Keep(
      Cache::Kind::kModel, ModelKey(*model->role, *model->world, model->sole_user).text(), model,
      {.bytes = bytes, .role = SharedPart(*model->role), .world = SharedPart(*model->world)});
}

}  // namespace surefoot::server
