// Preloaded into surefootd, this stands between it and its database and plants the fault that
// PLANTED_FAULT names. The product itself has no hook for faults.

#include <dlfcn.h>
#include <libpq-fe.h>
#include <sqlite3.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace {

bool Planted(std::string_view fault) {
  static const char* const planted = std::getenv("PLANTED_FAULT");
  return planted != nullptr && fault == planted;
}

bool Says(sqlite3_stmt* statement, std::string_view words) {
  const char* const sql = sqlite3_sql(statement);  // Null for some of SQLite's own.
  return sql != nullptr && std::string_view(sql).find(words) != std::string_view::npos;
}

template <typename Function>
Function* Real(Function& /*planted*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int sqlite3_step(sqlite3_stmt* statement) {
  static const auto real = Real(sqlite3_step, "sqlite3_step");
  // A transaction is committed only when the next begins, long after its answers have left.
  if (Planted("acknowledge-before-commit")) {
    sqlite3* const database = sqlite3_db_handle(statement);
    if (Says(statement, "COMMIT") || Says(statement, "ROLLBACK")) return SQLITE_DONE;
    if (Says(statement, "BEGIN") && sqlite3_get_autocommit(database) == 0) {
      sqlite3_exec(database, "END", nullptr, nullptr, nullptr);
    }
  }
  if (Planted("forget-doubts") && Says(statement, "INSERT INTO doubts")) return SQLITE_DONE;
  if (Planted("forget-request-ids") && Says(statement, "AND request_id = ")) return SQLITE_DONE;
  return real(statement);
}

const char* sqlite3_db_filename(sqlite3* database, const char* name) {
  static const auto real = Real(sqlite3_db_filename, "sqlite3_db_filename");
  // As for a store in memory, the server then reads through the connection that has its writes.
  return Planted("acknowledge-before-commit") ? "" : real(database, name);
}

int sqlite3_bind_blob64(sqlite3_stmt* statement, int index, const void* bytes, sqlite3_uint64 size,
                        void (*release)(void*)) {
  static const auto real = Real(sqlite3_bind_blob64, "sqlite3_bind_blob64");
  // A dispatch is left out, so the store first hears of a step when its body has answered.
  if (Planted("send-before-store") && Says(statement, "UPDATE heads")) size = 0;
  return real(statement, index, bytes, size, release);
}

int PQsendPrepare(PGconn* connection, const char* name, const char* sql, int count,
                  const Oid* types) {
  static const auto real = Real(PQsendPrepare, "PQsendPrepare");
  // A write is applied although another replica has changed the instance since it was decided.
  constexpr std::string_view kFence = "revision + 1 = $2";
  std::string text = sql;
  if (const size_t at = text.find(kFence); Planted("no-fencing") && at != std::string::npos) {
    text.replace(at, kFence.size(), "true");
  }
  return real(connection, name, text.c_str(), count, types);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
