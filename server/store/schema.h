#pragma once

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "server/store/database.h"

namespace surefoot::server {

// The statements that take the schema from one version to the next.
using Migration = std::vector<const char*>;

// Entry N leads to version N + 1. A released entry never changes.
std::span<const Migration> Migrations();

// Brings the schema up to date in one transaction, which is safe while other servers do the same.
// A database that is newer, or is some other program's, is refused untouched.
absl::Status Migrate(Database& database, std::span<const Migration> migrations = Migrations());

}  // namespace surefoot::server
