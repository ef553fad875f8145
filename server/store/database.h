// The one interface behind which the stores differ: a connection that runs SQL.
//
// The tables' SQL is written once, in what SQLite and PostgreSQL have in common. Parameters are
// $1, $2 and so on, and each implementation spells out these words:
//
//   {bytes}      the column type for bytes
//   {text}       the column type for text that sorts by its bytes
//   {id}         the column type for a number that is the whole primary key
//   {clustered}  after CREATE TABLE: keep the rows in the order of their key, if that is possible
//   {now}        the database's own clock, in milliseconds since 1970
//   {tables}     a query for the names of the existing tables, as the column `name`

#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace surefoot::server {

// Never used again, even for an instance of the same name.
enum class InstanceId : int64_t {};

struct Bytes {
  std::string_view data;
};

// Text is UTF-8 without NUL. What the views point to need only outlive the call.
struct SqlValue {
  // NOLINTBEGIN(google-explicit-constructor): a statement's parameters are written as a plain list.
  SqlValue(std::nullptr_t) {}
  SqlValue(int64_t number) : content(number) {}
  SqlValue(Bytes bytes) : content(bytes) {}
  template <std::convertible_to<std::string_view> Text>
  SqlValue(const Text& text) : content(std::string_view(text)) {}
  template <typename Id>
    requires std::is_enum_v<Id>
  SqlValue(Id id) : content(static_cast<int64_t>(id)) {}
  // NOLINTEND(google-explicit-constructor)

  std::variant<std::nullptr_t, int64_t, std::string_view, Bytes> content;
};
using SqlValues = absl::Span<const SqlValue>;

// Valid during the callback that gets it. NULL reads as 0 or as empty.
class Row {
 public:
  virtual ~Row() = default;
  virtual bool IsNull(int column) const = 0;
  virtual int64_t Int(int column) const = 0;
  virtual std::string_view View(int column) const = 0;  // Text or bytes.

  std::string String(int column) const { return std::string(View(column)); }
};

// What other servers have changed in a shared database.
struct Notices {
  std::vector<std::string> instances;
  std::vector<std::string> roles;
  bool everything = false;  // Any instance may have changed, as after a lost connection.
};

// How much of a job that is done in portions has been done.
enum class Progress : uint8_t { kSome, kAll };

// For one thread at a time. Every error has the reason STORE_UNAVAILABLE, and leaves the object
// fit to use once the cause is gone. `sql` must last as long as the object, as a string literal
// does, because prepared statements are kept by its address.
class Database {
 public:
  enum class Lock : uint8_t {
    kShared,     // Other servers' transactions may run beside this one.
    kExclusive,  // This one waits for them, and they for it.
    kMigration,  // Exclusive; and as nothing is served yet, it may wait and work for long.
    kSnapshot,   // It only reads, and sees the data as it was at its first query.
  };

  virtual ~Database() = default;

  // Whether other servers may write to the same data.
  virtual bool shared() const = 0;

  // Another connection to the same data, for reads and single statements. It hears no notices.
  // Null if there can be none, as with SQLite in memory.
  virtual absl::StatusOr<std::unique_ptr<Database>> ConnectAgain() = 0;

  // Called once, when the data is known to be ours. Until then nothing may be changed on disk.
  virtual absl::Status Adopt() = 0;

  // Inside a transaction, it sees that transaction's writes. Outside one, all that it sees is
  // durable. `visit` must not use this object.
  virtual absl::Status Query(const char* sql, SqlValues values,
                             absl::FunctionRef<void(const Row&)> visit) = 0;

  // Outside a transaction: a Query for each key, as its one parameter. They may share a round trip.
  virtual absl::Status QueryEach(const char* sql, std::span<const std::string_view> keys,
                                 absl::FunctionRef<void(const Row&)> visit) {
    absl::Status status;
    for (size_t i = 0; i < keys.size() && status.ok(); ++i) status = Query(sql, {keys[i]}, visit);
    return status;
  }

  // A transaction is Begin, any number of Execute, Flush and Query, then Commit or Rollback.
  // Statements may be sent without waiting, so the first error is kept: it makes the rest of the
  // transaction do nothing, and comes out of Flush, Query and Commit.
  virtual void Begin(Lock lock) = 0;
  // If not null, `changed` gets the number of rows changed, by the time Flush or Commit returns.
  virtual void Execute(const char* sql, SqlValues values, int64_t* changed) = 0;
  virtual absl::Status Flush() = 0;
  // OK means durable. After an error the transaction is over, and was applied whole or not at all.
  virtual absl::Status Commit() = 0;
  virtual void Rollback() = 0;

  // Inside a transaction: tells the other servers of these changes if it commits.
  virtual void Announce(const Notices& /*notices*/) {}
  // What other servers have announced since the last call. Does not wait.
  virtual Notices TakeNotices() { return {}; }

  // Commits what `work` does, unless that returns an error.
  absl::Status InTransaction(Lock lock, absl::FunctionRef<absl::Status()> work) {
    Begin(lock);
    absl::Status status = work();
    if (status.ok()) return Commit();
    Rollback();
    if (!shared() || absl::IsUnavailable(status)) return status;
    // A refusal is an answer too, so what it rests on must be durable.
    const absl::Status durable = Query("SELECT 1", {}, [](const Row&) {});
    return durable.ok() ? status : durable;
  }

  void Execute(const char* sql, SqlValues values = {}) { Execute(sql, values, nullptr); }
};

}  // namespace surefoot::server
