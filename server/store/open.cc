#include "server/store/open.h"

#include "absl/strings/match.h"
#include "server/store/columns.h"
#include "server/store/schema.h"
#include "server/store/sqlite.h"

namespace surefoot::server {

absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location) {
  // SQLite would take an empty name for a temporary file, and lose everything at exit.
  if (location.empty() || absl::StrContains(location, "://")) {
    return StoreError("name a SQLite file, or :memory:");
  }
  absl::StatusOr<std::unique_ptr<Database>> database = OpenSqlite(location);
  SUREFOOT_TRY(database.status());
  SUREFOOT_TRY(Migrate(**database));
  return database;
}

}  // namespace surefoot::server
