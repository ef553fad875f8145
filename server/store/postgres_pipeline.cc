#include "server/store/postgres_pipeline.h"

#include <poll.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/store/columns.h"

namespace surefoot::server {
namespace {

constexpr int kBinary = 1;

std::string InPostgresDialect(const char* sql) {
  return absl::StrReplaceAll(
      sql, {{"{bytes}", "BYTEA"},
            {"{id}", "BIGINT"},
            {"{text}", "TEXT COLLATE \"C\""},
            {"{clustered}", ""},
            {"{now}", "CAST(date_part('epoch', statement_timestamp()) * 1000 AS BIGINT)"},
            {"{tables}",
             "SELECT tablename AS name FROM pg_tables "
             "WHERE schemaname = current_schema() AND tablename <> 'surefoot_sessions'"}});
}

// A statement's parameters, as the arrays that libpq takes.
class PostgresParameters {
 public:
  explicit PostgresParameters(SqlValues values) {
    numbers_.reserve(values.size());  // So that none moves.
    for (const SqlValue& value : values) std::visit([this](auto one) { Add(one); }, value.content);
  }

  template <typename T>
  using Array = absl::InlinedVector<T, 8>;

  Array<Oid> types;
  Array<const char*> data;
  Array<int> lengths;
  Array<int> formats;

 private:
  // Fixed in PostgreSQL's catalog pg_type. With 0, the database infers the type.
  enum Type : Oid { kInferred = 0, kBytea = 17, kBigint = 20, kText = 25 };

  void Add(std::nullptr_t) { Add(kInferred, nullptr, 0); }
  void Add(std::string_view text) { Add(kText, text.empty() ? "" : text.data(), text.size()); }
  void Add(Bytes bytes) {
    Add(kBytea, bytes.data.empty() ? "" : bytes.data.data(), bytes.data.size());
  }
  void Add(int64_t number) {
    std::array<char, 8>& big_endian = numbers_.emplace_back();
    for (int i = 0; i < 8; ++i) big_endian[i] = static_cast<char>(number >> (56 - 8 * i));
    Add(kBigint, big_endian.data(), big_endian.size());
  }
  void Add(Type type, const char* start, size_t size) {
    types.push_back(type);
    data.push_back(start);
    lengths.push_back(static_cast<int>(size));
    formats.push_back(kBinary);
  }

  Array<std::array<char, 8>> numbers_;
};

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool IsNull(int column) const override { return PQgetisnull(result_, row_, column) != 0; }

  // Every number in the tables is a BIGINT.
  int64_t Int(int column) const override {
    uint64_t number = 0;
    for (const char byte : View(column)) number = number << 8 | static_cast<unsigned char>(byte);
    return static_cast<int64_t>(number);
  }

  std::string_view View(int column) const override {
    return {PQgetvalue(result_, row_, column),
            static_cast<size_t>(PQgetlength(result_, row_, column))};
  }

 private:
  const PGresult* result_;
  int row_;
};

// Returns whether one of `events`, or an error, came in time.
bool AwaitSocket(int socket, int events, absl::Duration time) {
  pollfd watched{.fd = socket, .events = static_cast<int16_t>(events)};
  int ready = 0;
  do {
    ready = poll(&watched, 1, static_cast<int>(absl::ToInt64Milliseconds(time)));
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

}  // namespace

Pipeline::Pipeline(Pq<PGconn, PQfinish> connection) : connection_(std::move(connection)) {
  // PostgreSQL reports success, with only a warning, when its wait for a standby is cancelled.
  // Other warnings are dropped: libpq would print them in the middle of our log.
  const auto on_warning = [](void* self, const PGresult* warning) {
    const char* const source = PQresultErrorField(warning, PG_DIAG_SOURCE_FUNCTION);
    if (absl::NullSafeStringView(source) != "SyncRepWaitForLSN") return;
    static_cast<Pipeline*>(self)->Break("a commit may not have reached the synchronous standby");
  };
  PQsetNoticeReceiver(connection_.get(), on_warning, this);
  BreakUnless(PQsetnonblocking(connection_.get(), 1) == 0);
  BreakUnless(PQenterPipelineMode(connection_.get()));
}

void Pipeline::Queue(const char* sql, SqlValues values, int64_t* changed) {
  if (!broken_.ok()) return;
  const PostgresParameters parameters(values);
  const int count = static_cast<int>(values.size());
  std::string& name = prepared_[sql];
  if (name.empty()) {
    name = absl::StrCat("s", ++names_made_);
    BreakUnless(PQsendPrepare(connection_.get(), name.c_str(), InPostgresDialect(sql).c_str(),
                              count, parameters.types.data()));
    awaited_.push_back({.preparing = sql});
  }
  BreakUnless(PQsendQueryPrepared(connection_.get(), name.c_str(), count, parameters.data.data(),
                                  parameters.lengths.data(), parameters.formats.data(), kBinary));
  awaited_.push_back({.changed = changed});
  constexpr size_t kFramingBytes = 64;
  queued_bytes_ += kFramingBytes;
  for (const int length : parameters.lengths) queued_bytes_ += length;
}

void Pipeline::QueueOnce(const std::string& sql) {
  if (!broken_.ok()) return;
  BreakUnless(PQsendQueryParams(connection_.get(), sql.c_str(), 0, nullptr, nullptr, nullptr,
                                nullptr, kBinary));
  awaited_.emplace_back();
}

void Pipeline::QueueQuery(const char* sql, SqlValues values) {
  Queue(sql, values);
  if (broken_.ok()) awaited_.back().keeps_rows = true;
}

absl::Status Pipeline::Sync(absl::Duration patience) {
  rows_.clear();
  lock_timed_out_ = false;
  if (broken_.ok()) BreakUnless(PQpipelineSync(connection_.get()));
  absl::Status status;
  // A null follows each statement's result. An error in the Sync itself comes after them all.
  for (size_t next = 0; AwaitResult(patience);) {
    Pq<PGresult, PQclear> result(PQgetResult(connection_.get()));
    if (!result) {
      if (++next > awaited_.size() + 1) Break("its answers do not match the questions");
    } else if (PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC) {
      break;
    } else {
      status.Update(Accept(next < awaited_.size() ? awaited_[next] : Awaited(), std::move(result)));
    }
  }
  awaited_.clear();
  queued_bytes_ = 0;
  if (!broken_.ok()) connection_.reset();  // Its session's locks go with it.
  status.Update(broken_);
  return status;
}

// Sends and receives at once, or both ends could wait for the other to read.
bool Pipeline::AwaitResult(absl::Duration patience) {
  PGconn* connection = connection_.get();
  while (broken_.ok() && PQisBusy(connection) != 0) {
    const int unsent = PQflush(connection);
    BreakUnless(unsent >= 0 && PQstatus(connection) == CONNECTION_OK);
    if (!broken_.ok()) break;
    if (AwaitSocket(PQsocket(connection), unsent > 0 ? POLLIN | POLLOUT : POLLIN, patience)) {
      BreakUnless(PQconsumeInput(connection));
    } else {
      Break(absl::StrCat("PostgreSQL did not answer for ", absl::FormatDuration(patience)));
    }
  }
  BreakUnless(PQstatus(connection) == CONNECTION_OK);
  return broken_.ok();
}

absl::Status Pipeline::Accept(const Awaited& awaited, Pq<PGresult, PQclear> result) {
  const ExecStatusType kind = PQresultStatus(result.get());
  if (kind == PGRES_COMMAND_OK || kind == PGRES_TUPLES_OK) {
    if (awaited.changed != nullptr) *awaited.changed = std::atoll(PQcmdTuples(result.get()));
    if (awaited.keeps_rows) rows_.push_back(std::move(result));
    return absl::OkStatus();
  }
  if (awaited.preparing != nullptr) prepared_.erase(awaited.preparing);

  const auto field = [&](int code) {
    return absl::NullSafeStringView(PQresultErrorField(result.get(), code));
  };
  absl::string_view message = field(PG_DIAG_MESSAGE_PRIMARY);  // The details would quote data.
  if (message.empty()) message = PQresultErrorMessage(result.get());
  constexpr absl::string_view kLockNotAvailable = "55P03";
  constexpr absl::string_view kReadOnly = "25006";  // Another host may be the primary now.
  lock_timed_out_ |= field(PG_DIAG_SQLSTATE) == kLockNotAvailable;
  if (field(PG_DIAG_SQLSTATE) == kReadOnly || field(PG_DIAG_SEVERITY_NONLOCALIZED) == "FATAL") {
    Break(message);
  }
  return PostgresError(message);
}

void Pipeline::TakeRows(absl::FunctionRef<void(const Row&)> visit) {
  for (const Pq<PGresult, PQclear>& rows : std::exchange(rows_, {})) {
    for (int row = 0; row < PQntuples(rows.get()); ++row) visit(PostgresRow(rows.get(), row));
  }
}

std::vector<std::string> Pipeline::TakeNotifications(int64_t own_process) {
  constexpr int kMaxReads = 64;  // Others may send as fast as we read.
  PGconn* connection = connection_.get();
  std::vector<std::string> payloads;
  for (int reads = 0; broken_.ok(); ++reads) {
    while (const Pq<PGnotify, PQfreemem> notification{PQnotifies(connection)}) {
      if (notification->be_pid != own_process) payloads.emplace_back(notification->extra);
    }
    if (reads == kMaxReads || !AwaitSocket(PQsocket(connection), POLLIN, {})) break;
    BreakUnless(PQconsumeInput(connection));
  }
  return payloads;
}

void Pipeline::Break(absl::string_view cause) { broken_.Update(PostgresError(cause)); }

void Pipeline::BreakUnless(int success) {
  if (success == 0) Break(PQerrorMessage(connection_.get()));
}

absl::Status PostgresError(absl::string_view message) {
  std::string line = absl::StrReplaceAll(message, {{"\n", " "}, {"\t", " "}});
  absl::RemoveExtraAsciiWhitespace(&line);
  return StoreError(line);
}

}  // namespace surefoot::server
