#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/instances/context.h"
#include "server/instances/instance.h"

namespace surefoot::server {

// Finds the current versions of roles in the catalog, or else reads and checks them, once for all
// who ask at the same time. For the loop's tasks.
class RoleLoader {
 public:
  // Called on the loop, now or later. The error is ROLE_NOT_FOUND, the store's, or INTERNAL for a
  // stored role that fails today's checks.
  using Done = absl::AnyInvocable<void(absl::StatusOr<RolePtr>)>;

  explicit RoleLoader(const ServerContext& context) : context_(context) {}

  void Load(const std::string& name, Done done);
  // For a caller who has just read the current etag. The version may be a later one.
  void Load(const std::string& name, const std::string& etag, Done done);

  // This server has changed the stored role, or may have. `version` is the new one, if known.
  void NoteChange(const std::string& name, const RolePtr& version);
  // Counts the calls of NoteChange.
  uint64_t changes() const { return changes_; }

 private:
  using NameAndEtag = std::pair<std::string, std::string>;

  void Read(const NameAndEtag& key);
  void Deliver(const NameAndEtag& key, const absl::StatusOr<RolePtr>& version);

  const ServerContext& context_;
  std::map<NameAndEtag, std::vector<Done>> waiting_;
  uint64_t changes_ = 0;
};

// Of comparing the version or copying it.
Weight WeightOf(const RoleVersion& version);

}  // namespace surefoot::server
