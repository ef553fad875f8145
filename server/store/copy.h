#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "server/store/database.h"

namespace surefoot::server {

// Copies a store, as it was at one moment, into a database that has no tables. That gets all of it
// or nothing, under the source's version of the schema. Returns the number of rows.
absl::StatusOr<int64_t> CopyStore(std::unique_ptr<Database> source,
                                  std::unique_ptr<Database> target);

}  // namespace surefoot::server
