// Storing a new version of a role that has instances.
//
// Each instance must suit the new version, and to check them all takes too long to do under a lock.
// So the server that puts the version first opens a check, from when on every server's commits note
// the instances that they change. It checks all instances without a lock, then those that were
// noted, and stores the version in a transaction that finds few enough left to check on the spot.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/store/database.h"

namespace surefoot::server {

struct RoleCheck {
  std::string id;
  std::string role;
  bool of_values = false;  // If not, only objects and goals can fail to suit the version.
};

// In an exclusive transaction.
void OpenRoleCheck(Database& database, const RoleCheck& check, absl::Time now);
void CloseRoleCheck(Database& database, const std::string& id);
// In an exclusive transaction: returns up to `limit` of the noted instances, and forgets them.
absl::StatusOr<std::vector<std::string>> TakeChangedDuringCheck(Database& database,
                                                                const std::string& id,
                                                                int64_t limit);

// For CommitWrites.
absl::StatusOr<std::vector<RoleCheck>> ReadRoleChecks(Database& database);
void NoteChangedDuringCheck(Database& database, const std::string& id, const std::string& instance);

// Closes the checks that were opened before `time`, whose servers have presumably crashed.
absl::Status CloseOldRoleChecks(Database& database, absl::Time time);

}  // namespace surefoot::server
