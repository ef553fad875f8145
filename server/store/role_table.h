// Stored roles, with all their versions.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/store/database.h"
#include "surefoot/v1/role_service.pb.h"

namespace surefoot::server {

// The current version's etag, or empty if there is no such role.
absl::StatusOr<std::string> ReadRoleEtag(Database& database, const std::string& name);

// Version 0 is the current one.
absl::StatusOr<std::optional<v1::StoredRole>> ReadRole(Database& database, const std::string& name,
                                                       int64_t version = 0);

// Up to `limit` names that sort after `after`.
absl::StatusOr<std::vector<std::string>> ListRoleNames(Database& database, const std::string& after,
                                                       int64_t limit);

// These two belong in an exclusive transaction, which has checked what they replace.
void WriteRole(Database& database, const v1::StoredRole& role);
void EraseRole(Database& database, const std::string& name);

}  // namespace surefoot::server
