#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/database.h"

namespace surefoot::server {

// Opens or creates a SQLite file, or `:memory:`. Refuses a file that another server has open.
// Other programs may still read the file, to back it up.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path);

}  // namespace surefoot::server
