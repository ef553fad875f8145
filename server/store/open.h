#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/options.h"
#include "server/store/database.h"

namespace surefoot::server {

// What `--store` names.
struct StoreLocation {
  enum class Kind : uint8_t { kSqliteFile, kMemory, kPostgres };

  // The error is INVALID_ARGUMENT, and shows no password.
  static absl::StatusOr<StoreLocation> Parse(const std::string& text);

  // For people, and without a password.
  std::string Describe() const;

  Kind kind = Kind::kMemory;
  std::string name;  // A path or a URL.
};

// Opens the store that `--store` names, with its schema up to date. How long it waits for other
// replicas follows from the `lease`.
absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location,
                                                    absl::Duration lease = Options().lease);

}  // namespace surefoot::server
