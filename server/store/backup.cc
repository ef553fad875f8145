#include "server/store/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <system_error>
#include <utility>

#include "server/store/columns.h"
#include "server/store/copy.h"
#include "server/store/postgres.h"
#include "server/store/sqlite.h"

namespace surefoot::server {
namespace {

namespace fs = std::filesystem;
using StoreKind = StoreLocation::Kind;

constexpr char kStandardStream[] = "-";

absl::Status FileError(const fs::path& path, int error = errno) {
  return absl::UnavailableError(
      absl::StrCat(path.string(), ": ", std::generic_category().message(error)));
}

// Absolute, with links followed, as SQLite names a file.
fs::path RealPath(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute : real;
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

absl::Status SyncFolder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError(folder);
  absl::Status status = fsync(descriptor) == 0 ? absl::OkStatus() : FileError(folder);
  close(descriptor);
  return status;
}

// A new file, which is deleted unless it is put in place.
class PartialFile {
 public:
  static absl::StatusOr<std::unique_ptr<PartialFile>> In(const fs::path& folder) {
    std::string path = folder / "surefoot-partial-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) return FileError(folder);
    close(descriptor);
    return std::make_unique<PartialFile>(std::move(path));
  }

  explicit PartialFile(std::string path) : path_(std::move(path)) {}
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() {
    for (const char* suffix : {"", "-wal", "-shm"}) unlink((path_ + suffix).c_str());
  }

  const std::string& path() const { return path_; }

  absl::StatusOr<int64_t> Fill(std::unique_ptr<Database> source) const {
    SUREFOOT_ASSIGN_OR_RETURN(auto target, OpenSqlite(path_, SqliteUse::kFill));
    return CopyStore(std::move(source), std::move(target));
  }

  // SQLite would apply the log of the file that was there before, so that goes first.
  absl::Status PutInPlaceOf(const fs::path& file) const {
    for (const char* suffix : {"-wal", "-shm"}) {
      const std::string old = file.string() + suffix;
      if (unlink(old.c_str()) != 0 && errno != ENOENT) return FileError(old);
    }
    if (rename(path_.c_str(), file.c_str()) != 0) return FileError(file);
    return SyncFolder(file.parent_path());
  }

 private:
  const std::string path_;
};

// Beside a SQLite store, as a container may have no other folder that it can write to.
fs::path ScratchFolder(const StoreLocation& store) {
  return store.kind == StoreKind::kSqliteFile ? RealPath(store.name).parent_path() : RealPath(".");
}

absl::StatusOr<std::unique_ptr<Database>> OpenToRead(const std::string& file) {
  const fs::path path = RealPath(file);
  if (access(path.c_str(), R_OK) != 0) return FileError(path);
  return OpenSqlite(path, SqliteUse::kRead);
}

// SQLite would read the missing end of a page as zeros.
absl::StatusOr<std::unique_ptr<Database>> OpenUnlessCutShort(const std::string& file) {
  SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Database> database, OpenToRead(file));
  int64_t page_bytes = 1;
  SUREFOOT_TRY(
      database->Query("PRAGMA page_size", {}, [&](const Row& row) { page_bytes = row.Int(0); }));
  SUREFOOT_TRY(
      database->Query("{tables}", {}, [](const Row&) {}));  // Refuses any other kind of file.
  std::error_code ignored;
  if (fs::file_size(file, ignored) % page_bytes == 0) return database;
  return absl::DataLossError("the backup is cut short");
}

absl::StatusOr<std::unique_ptr<Database>> OpenForCopying(const StoreLocation& postgres) {
  PostgresTimeouts timeouts = PostgresTimeouts::Within(absl::InfiniteDuration());
  // Nor is it then refused because others' commits have long waited for a standby.
  timeouts.frozen_replica = absl::Hours(7 * 24);
  return OpenPostgres(postgres.name, timeouts);
}

// Null for a file that no server has ever had open, beside which it leaves nothing.
absl::StatusOr<std::unique_ptr<SqliteLock>> LockIfAStore(const fs::path& file) {
  if (!Exists(file.string() + "-lock")) return nullptr;
  return SqliteLock::Take(file);
}

absl::Status CheckOnDisk(const StoreLocation& store) {
  if (store.kind != StoreKind::kMemory) return absl::OkStatus();
  return absl::InvalidArgumentError("a store in memory has no backups");
}

absl::StatusOr<int64_t> RestoreFrom(std::unique_ptr<Database> source, const StoreLocation& store) {
  if (store.kind == StoreKind::kPostgres) {
    SUREFOOT_ASSIGN_OR_RETURN(auto target, OpenForCopying(store));
    return CopyStore(std::move(source), std::move(target));
  }
  const fs::path file = RealPath(store.name);
  SUREFOOT_ASSIGN_OR_RETURN(const auto partial, PartialFile::In(file.parent_path()));
  SUREFOOT_ASSIGN_OR_RETURN(const auto lock, SqliteLock::Take(file));
  SUREFOOT_ASSIGN_OR_RETURN(const int64_t rows, partial->Fill(std::move(source)));
  GiveToOwnerOf(file, partial->path());
  SUREFOOT_TRY(partial->PutInPlaceOf(file));
  return rows;
}

}  // namespace

absl::StatusOr<int64_t> BackUp(const StoreLocation& store, const std::string& file) {
  SUREFOOT_TRY(CheckOnDisk(store));
  const bool streams = file == kStandardStream;
  const fs::path path = RealPath(file);
  if (streams && isatty(STDOUT_FILENO) != 0) {
    return absl::InvalidArgumentError("a terminal would garble the backup: redirect it to a file");
  }
  if (!streams && Exists(path) &&
      (!fs::is_regular_file(path) || Exists(path.string() + "-lock") ||
       path == RealPath(store.name))) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(), " is a store, or not a plain file: give the backup another name"));
  }
  SUREFOOT_ASSIGN_OR_RETURN(auto source, store.kind == StoreKind::kPostgres
                                             ? OpenForCopying(store)
                                             : OpenToRead(store.name));
  SUREFOOT_ASSIGN_OR_RETURN(const auto partial,
                            PartialFile::In(streams ? ScratchFolder(store) : path.parent_path()));
  SUREFOOT_ASSIGN_OR_RETURN(const int64_t rows, partial->Fill(std::move(source)));
  if (!streams) {
    SUREFOOT_TRY(partial->PutInPlaceOf(path));
    return rows;
  }
  std::ifstream bytes(partial->path());
  std::cout << bytes.rdbuf() << std::flush;
  if (!std::cout || bytes.peek() != EOF) return FileError("standard output");
  return rows;
}

absl::StatusOr<int64_t> Restore(const std::string& file, const StoreLocation& store, bool replace) {
  SUREFOOT_TRY(CheckOnDisk(store));
  if (store.kind == StoreKind::kPostgres && replace) {
    return absl::InvalidArgumentError("--replace is for SQLite: give PostgreSQL an empty database");
  }
  if (store.kind == StoreKind::kSqliteFile && RealPath(file) == RealPath(store.name)) {
    return absl::InvalidArgumentError("they are the same file: name the new store with --store");
  }
  if (store.kind == StoreKind::kSqliteFile && Exists(store.name) && !replace) {
    return absl::FailedPreconditionError(
        absl::StrCat(store.Describe(), " exists: add --replace to give up what is in it"));
  }
  if (file != kStandardStream) {
    SUREFOOT_ASSIGN_OR_RETURN(auto source, OpenUnlessCutShort(file));
    // What a server wrote to it from now on would be left behind.
    SUREFOOT_ASSIGN_OR_RETURN(const auto lock, LockIfAStore(RealPath(file)));
    return RestoreFrom(std::move(source), store);
  }
  SUREFOOT_ASSIGN_OR_RETURN(const auto input, PartialFile::In(ScratchFolder(store)));
  if (std::cin.peek() == EOF) return absl::InvalidArgumentError("standard input is empty");
  if (!(std::ofstream(input->path()) << std::cin.rdbuf() << std::flush)) {
    return FileError(input->path());
  }
  SUREFOOT_ASSIGN_OR_RETURN(auto source, OpenUnlessCutShort(input->path()));
  return RestoreFrom(std::move(source), store);
}

}  // namespace surefoot::server
