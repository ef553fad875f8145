#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/instances/context.h"
#include "server/instances/instances.h"

namespace surefoot::server {

// A new version of a role, to be stored in place of the one that the caller has seen.
struct RoleReplacement {
  RolePtr checked;                  // Not yet numbered.
  RolePtr current;                  // As RoleFit takes it.
  std::optional<std::string> etag;  // Of the stored version, if there is one,
  int64_t version = 0;              // and its number.
  bool discard_state = false;
};

// Stores new versions of roles, in the way that role_check_table.h describes: no step of it holds
// up other calls for long, however many instances a role has. For the loop's tasks.
class RoleChanges {
 public:
  // Gets the stored version; or null if another change came first, so that the caller must look at
  // the role again.
  using Done = absl::AnyInvocable<void(absl::StatusOr<RolePtr>)>;

  RoleChanges(const ServerContext& context, Instances& instances)
      : context_(context), instances_(instances) {}

  void Replace(RoleReplacement replacement, Done done);

  // While this is so, a run must be stored from its start, for the change to see it.
  bool IsChanging(const std::string& role) const { return waiting_.contains(role); }

 private:
  class Change;

  const ServerContext& context_;
  Instances& instances_;
  std::map<std::string, std::deque<Done>> waiting_;  // For the role's change that is under way.
};

}  // namespace surefoot::server
