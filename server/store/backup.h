// A backup of either kind of store is one SQLite file, and can be restored into either kind. The
// file `-` is standard output or input. Each function returns the number of rows, and changes
// nothing if it fails.

#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/open.h"

namespace surefoot::server {

// Servers may be using the store. An earlier backup in `file` is replaced.
absl::StatusOr<int64_t> BackUp(const StoreLocation& store, const std::string& file);

// `file` may also be a SQLite store that no server has open. PostgreSQL must be empty, and a SQLite
// store must not exist unless `replace` is set.
absl::StatusOr<int64_t> Restore(const std::string& file, const StoreLocation& store, bool replace);

}  // namespace surefoot::server
