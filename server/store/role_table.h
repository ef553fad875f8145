// Stored roles, with the versions that are still of use.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/store/database.h"
#include "surefoot/v1/role_service.pb.h"

namespace surefoot::server {

// The current version's etag, if there is such a role.
absl::StatusOr<std::optional<std::string>> ReadRoleEtag(Database& database,
                                                        const std::string& name);

// With no `version`, the current one.
absl::StatusOr<std::optional<v1::StoredRole>> ReadRole(Database& database, const std::string& name,
                                                       std::optional<int64_t> version = {});

// Calls `visit` for the replaced versions whose Role message may have `bytes` bytes, oldest first.
absl::Status ForEachEarlierVersion(Database& database, const std::string& name, size_t bytes,
                                   absl::FunctionRef<void(const v1::StoredRole&)> visit);

// Up to `limit` names that sort after `after`.
absl::StatusOr<std::vector<std::string>> ListRoleNames(Database& database, const std::string& after,
                                                       int64_t limit);

// These two belong in an exclusive transaction, which has checked what they replace.
void WriteRole(Database& database, const v1::StoredRole& role);
void EraseRole(Database& database, const std::string& name);

// Deletes a portion of the versions that were replaced before `time`, and that no stored run used.
absl::StatusOr<Progress> PruneRoleVersions(Database& database, absl::Time time);

}  // namespace surefoot::server
