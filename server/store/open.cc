#include "server/store/open.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/store/columns.h"
#include "server/store/postgres.h"
#include "server/store/schema.h"
#include "server/store/sqlite.h"

namespace surefoot::server {

absl::StatusOr<StoreLocation> StoreLocation::Parse(const std::string& text) {
  // A value from a secret often ends in a line break.
  const std::string trimmed(absl::StripAsciiWhitespace(text));
  if (absl::StartsWith(trimmed, "postgres://") || absl::StartsWith(trimmed, "postgresql://")) {
    return StoreLocation{Kind::kPostgres, trimmed};
  }
  if (trimmed == ":memory:") return StoreLocation{Kind::kMemory, trimmed};
  // SQLite would take an empty name for a temporary file, and `file:` for a URI whose options can
  // turn off storing or locking. It would take libpq's `host=… dbname=…` for the name of a new
  // file.
  if (trimmed.empty() || absl::StartsWith(trimmed, "file:") || absl::StrContains(trimmed, "://") ||
      absl::StrContains(trimmed, "host=") || absl::StrContains(trimmed, "dbname=")) {
    return absl::InvalidArgumentError(
        "give the plain path of a SQLite file, :memory:, or a URL that starts with postgres://");
  }
  std::error_code ignored;
  return StoreLocation{Kind::kSqliteFile, std::filesystem::exists(text, ignored) ? text : trimmed};
}

std::string StoreLocation::Describe() const {
  if (kind == Kind::kPostgres) return DescribePostgresUrl(name);
  std::error_code ignored;
  return kind == Kind::kMemory ? name : std::filesystem::absolute(name, ignored).string();
}

absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location,
                                                    absl::Duration lease) {
  SUREFOOT_ASSIGN_OR_RETURN(const StoreLocation store, StoreLocation::Parse(location));
  SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Database> database,
                            store.kind == StoreLocation::Kind::kPostgres
                                ? OpenPostgres(store.name, PostgresTimeouts::Within(lease))
                                : OpenSqlite(store.name));
  SUREFOOT_TRY(Migrate(*database));
  return database;
}

}  // namespace surefoot::server
