#include "server/store/sqlite.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/store/columns.h"
#include "server/store/sqlite_checkpoints.h"

namespace surefoot::server {
namespace {

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool IsNull(int column) const override {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
  }

  int64_t Int(int column) const override { return sqlite3_column_int64(statement_, column); }

  std::string_view View(int column) const override {
    const void* data = sqlite3_column_blob(statement_, column);
    return {static_cast<const char*>(data),
            static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

// SQLite takes a null pointer for NULL, which an empty view may have.
struct SqliteBinder {
  int operator()(std::nullptr_t) const { return sqlite3_bind_null(statement, index); }
  int operator()(int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(Bytes bytes) const {
    return sqlite3_bind_blob64(statement, index, bytes.data.empty() ? "" : bytes.data.data(),
                               bytes.data.size(), SQLITE_STATIC);
  }

  sqlite3_stmt* statement;
  int index;
};

std::string InSqliteDialect(const char* sql) {
  return absl::StrReplaceAll(
      sql, {{"$", "?"},
            {"{bytes}", "BLOB"},
            {"{id}", "INTEGER"},
            {"{text}", "TEXT"},
            {"{clustered}", "WITHOUT ROWID"},
            {"{now}", "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"},
            {"{tables}", "SELECT name FROM sqlite_schema WHERE type = 'table'"}});
}

class Sqlite final : public Database {
 public:
  Sqlite() = default;
  Sqlite(const Sqlite&) = delete;
  Sqlite& operator=(const Sqlite&) = delete;

  ~Sqlite() override {
    checkpoints_.reset();
    for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
    sqlite3_close(db_);
  }

  absl::Status Open(const std::string& path, SqliteUse use) {
    if (use == SqliteUse::kRead) return Connect(path, SQLITE_OPEN_READONLY);
    SUREFOOT_TRY(Connect(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE));
    if (file().empty() || use == SqliteUse::kFill) return absl::OkStatus();
    SUREFOOT_ASSIGN_OR_RETURN(lock_, SqliteLock::Take(file()));
    return absl::OkStatus();
  }

  // In WAL mode a reader neither waits for the writer nor sees a commit before it is synced.
  absl::StatusOr<std::unique_ptr<Database>> ConnectAgain() override {
    if (file().empty()) return nullptr;
    auto reader = std::make_unique<Sqlite>();
    SUREFOOT_TRY(reader->Connect(file(), SQLITE_OPEN_READONLY));
    return reader;
  }

  bool shared() const override { return false; }

  absl::Status Adopt() override {
    sqlite3_db_config(db_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
    constexpr char kSettings[] = R"(
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        PRAGMA fullfsync = ON;
        PRAGMA journal_size_limit = 67108864;
        PRAGMA cache_size = -16384;
        PRAGMA temp_store = MEMORY;
        PRAGMA secure_delete = FAST;)";
    const int code = sqlite3_exec(db_, kSettings, nullptr, nullptr, nullptr);
    if (code != SQLITE_OK) return LastError();
    if (!file().empty()) checkpoints_.emplace(db_);
    return absl::OkStatus();
  }

  absl::Status Query(const char* sql, SqlValues values,
                     absl::FunctionRef<void(const Row&)> visit) override {
    SUREFOOT_TRY(error_);
    absl::Status status = Step(sql, values, visit);
    if (in_transaction_) error_ = status;
    return status;
  }

  void Begin(Lock lock) override {
    in_transaction_ = true;
    Execute(lock == Lock::kSnapshot ? "BEGIN" : "BEGIN IMMEDIATE", {}, nullptr);
  }

  void Execute(const char* sql, SqlValues values, int64_t* changed) override {
    const absl::Status status = Query(sql, values, [](const Row&) {});
    if (changed != nullptr) *changed = status.ok() ? sqlite3_changes64(db_) : 0;
  }

  absl::Status Flush() override { return error_; }

  absl::Status Commit() override {
    Execute("COMMIT", {}, nullptr);
    absl::Status status = error_;
    Rollback();
    return status;
  }

  // Some errors end the transaction themselves, and others leave it open.
  void Rollback() override {
    if (sqlite3_get_autocommit(db_) == 0) Step("ROLLBACK", {}, [](const Row&) {}).IgnoreError();
    in_transaction_ = false;
    error_ = absl::OkStatus();
  }

 private:
  absl::Status Connect(const std::string& path, int mode) {
    if (sqlite3_open_v2(path.c_str(), &db_, mode | SQLITE_OPEN_NOMUTEX, nullptr) != SQLITE_OK) {
      return LastError();
    }
    sqlite3_db_config(db_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    sqlite3_busy_timeout(db_, 1000);
    return absl::OkStatus();
  }

  // Absolute, with links followed. Empty for a database in memory.
  std::string file() const { return sqlite3_db_filename(db_, "main"); }

  absl::Status Step(const char* sql, SqlValues values, absl::FunctionRef<void(const Row&)> visit) {
    sqlite3_stmt*& statement = statements_[sql];
    if (statement == nullptr &&
        sqlite3_prepare_v3(db_, InSqliteDialect(sql).c_str(), -1, SQLITE_PREPARE_PERSISTENT,
                           &statement, nullptr) != SQLITE_OK) {
      return LastError();
    }
    int index = 0;
    for (const SqlValue& value : values) {
      if (std::visit(SqliteBinder{statement, ++index}, value.content) != SQLITE_OK)
        return LastError();
    }
    int code = sqlite3_step(statement);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement)) visit(SqliteRow(statement));
    absl::Status status = code == SQLITE_DONE ? absl::OkStatus() : LastError();
    sqlite3_reset(statement);
    return status;
  }

  absl::Status LastError() const { return StoreError(sqlite3_errmsg(db_)); }

  sqlite3* db_ = nullptr;
  std::unique_ptr<SqliteLock> lock_;
  std::optional<SqliteCheckpoints> checkpoints_;
  absl::flat_hash_map<const void*, sqlite3_stmt*> statements_;
  bool in_transaction_ = false;
  absl::Status error_;  // The open transaction's first.
};

}  // namespace

// The lock has a file of its own, since closing any descriptor of the database file would drop the
// locks that SQLite holds on it.
absl::StatusOr<std::unique_ptr<SqliteLock>> SqliteLock::Take(const std::string& file) {
  const std::string path = file + "-lock";
  auto lock = std::make_unique<SqliteLock>(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock->descriptor_ >= 0 && flock(lock->descriptor_, LOCK_EX | LOCK_NB) == 0) {
    GiveToOwnerOf(file, path);
    return lock;
  }
  if (errno == EWOULDBLOCK) {
    return StoreError("another surefootd has this file open; replicas need PostgreSQL");
  }
  return StoreError(absl::StrCat(path, ": ", std::generic_category().message(errno)));
}

SqliteLock::~SqliteLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

void GiveToOwnerOf(const std::string& store, const std::string& path) {
  const std::string folder = std::filesystem::path(store).parent_path() / ".";
  struct stat model = {};
  if (geteuid() != 0 || (stat(store.c_str(), &model) != 0 && stat(folder.c_str(), &model) != 0)) {
    return;
  }
  // It fails on a file system without owners, where it is not needed.
  [[maybe_unused]] const int result = lchown(path.c_str(), model.st_uid, model.st_gid);
}

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path, SqliteUse use) {
  // Counting memory takes a lock at every allocation. This is only heeded before the first open.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  auto sqlite = std::make_unique<Sqlite>();
  SUREFOOT_TRY(sqlite->Open(path, use));
  return sqlite;
}

}  // namespace surefoot::server
