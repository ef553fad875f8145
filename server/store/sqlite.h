#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/database.h"

namespace surefoot::server {

enum class SqliteUse : uint8_t {
  kServe,  // It is created if need be, and refused if another server has it open.
  kRead,   // It must exist. A server may be using it.
  kFill,   // It is a new file, of which no server knows.
};

// Opens a SQLite file, or `:memory:`.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path,
                                                     SqliteUse use = SqliteUse::kServe);

// Keeps servers from opening a SQLite file, which need not exist. Programs may still read it.
class SqliteLock {
 public:
  // Links in `file` must have been followed.
  static absl::StatusOr<std::unique_ptr<SqliteLock>> Take(const std::string& file);

  explicit SqliteLock(int descriptor) : descriptor_(descriptor) {}
  SqliteLock(const SqliteLock&) = delete;
  SqliteLock& operator=(const SqliteLock&) = delete;
  ~SqliteLock();

 private:
  const int descriptor_;
};

// For root: gives `path` to the owner of `store`, or of its folder if there is no store yet.
// Otherwise the server, which has a user of its own, could not open it.
void GiveToOwnerOf(const std::string& store, const std::string& path);

}  // namespace surefoot::server
