#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "server/store/database.h"

namespace surefoot::server {

// The statements that take the schema from one version to the next. One that begins with
// `{if shared}` is for PostgreSQL alone. So that any store can be copied to any other, every table
// has a primary key, and columns of numbers, text and bytes only.
using Migration = std::vector<const char*>;

// Entry N leads to version N + 1. A released entry never changes.
std::span<const Migration> Migrations();

// 0 for an empty database. It is an error if it is past `newest`, or is some other program's.
absl::StatusOr<int64_t> SchemaVersion(Database& database, int64_t newest);

// In a transaction: takes the schema from version `from` to the last of `migrations`.
void ApplyMigrations(Database& database, std::span<const Migration> migrations, int64_t from);

// Brings the schema up to date in one transaction, which is safe while other servers do the same.
// A database that is newer, or is some other program's, is refused untouched.
absl::Status Migrate(Database& database, std::span<const Migration> migrations = Migrations());

}  // namespace surefoot::server
