#include "server/instances/role_loader.h"

#include <optional>

#include "planner/base/error.h"
#include "server/store/role_table.h"

namespace surefoot::server {
namespace {

constexpr size_t kLightRoleBytes = 8 << 10;

}  // namespace

void RoleLoader::Load(const std::string& name, Done done) {
  // A server that has its store to itself knows of every change.
  if (!context_.store.shared()) {
    if (RolePtr kept = context_.catalog.FindRole(name)) return done(std::move(kept));
  }
  context_.store.Run(
      Lane::kRead, [name](Database& database) { return ReadRoleEtag(database, name); },
      [this, name,
       done = std::move(done)](const absl::StatusOr<std::optional<std::string>>& etag) mutable {
        if (!etag.ok()) return done(etag.status());
        if (!etag->has_value()) return done(RoleNotFound(name));
        Load(name, **etag, std::move(done));
      });
}

void RoleLoader::Load(const std::string& name, const std::string& etag, Done done) {
  RolePtr kept = context_.catalog.FindRole(name);
  if (kept && kept->stored.etag() == etag) return done(std::move(kept));
  const NameAndEtag key(name, etag);
  std::vector<Done>& waiting = waiting_[key];
  waiting.push_back(std::move(done));
  if (waiting.size() == 1) Read(key);
}

void RoleLoader::NoteChange(const std::string& name, const RolePtr& version) {
  ++changes_;
  context_.catalog.ForgetRole(name);
  if (version) context_.catalog.KeepRole(version);
}

void RoleLoader::Read(const NameAndEtag& key) {
  const auto checked = [this, key, changes = changes_](const absl::StatusOr<RolePtr>& version) {
    // After a change, what was read may be older than what the catalog has.
    if (version.ok() && changes == changes_) context_.catalog.KeepRole(*version);
    Deliver(key, version);
  };
  context_.store.Run(
      Lane::kRead,
      [name = key.first](Database& database) -> absl::StatusOr<std::pair<v1::StoredRole, Weight>> {
        SUREFOOT_ASSIGN_OR_RETURN(std::optional<v1::StoredRole> stored, ReadRole(database, name));
        if (!stored) return RoleNotFound(name);
        const Weight weight = HeavyIf(stored->ByteSizeLong() > kLightRoleBytes);
        return std::pair(*std::move(stored), weight);
      },
      [this, key, checked](absl::StatusOr<std::pair<v1::StoredRole, Weight>> read) {
        if (!read.ok()) return Deliver(key, read.status());
        auto check = [stored = std::move(read->first)]() mutable {
          return RoleVersion::Load(std::move(stored));
        };
        context_.offload.Run(read->second, std::move(check), checked);
      });
}

void RoleLoader::Deliver(const NameAndEtag& key, const absl::StatusOr<RolePtr>& version) {
  auto waiting = waiting_.extract(key);
  for (Done& done : waiting.mapped()) done(version);
}

Weight WeightOf(const RoleVersion& version) {
  return HeavyIf(version.definition.size() > kLightRoleBytes);
}

}  // namespace surefoot::server
