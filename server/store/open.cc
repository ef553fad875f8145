#include "server/store/open.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/store/columns.h"
#include "server/store/postgres.h"
#include "server/store/schema.h"
#include "server/store/sqlite.h"

namespace surefoot::server {
namespace {

absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const std::string& location,
                                                       absl::Duration lease) {
  // A URL from a secret often ends in a line break.
  const std::string url(absl::StripAsciiWhitespace(location));
  if (absl::StartsWith(url, "postgres://") || absl::StartsWith(url, "postgresql://")) {
    return OpenPostgres(url, PostgresTimeouts::Within(lease));
  }
  // SQLite would take an empty name for a temporary file, and lose everything at exit. It would
  // take libpq's `host=… dbname=…` for the name of a new file.
  if (url.empty() || absl::StrContains(url, "://") || absl::StrContains(url, "host=") ||
      absl::StrContains(url, "dbname=")) {
    return StoreError("name a SQLite file, :memory:, or a URL that starts with postgres://");
  }
  return OpenSqlite(location);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location,
                                                    absl::Duration lease) {
  SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Database> database, OpenDatabase(location, lease));
  SUREFOOT_TRY(Migrate(*database));
  return database;
}

}  // namespace surefoot::server
