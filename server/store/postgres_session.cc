#include "server/store/postgres_session.h"

#include <array>
#include <random>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "server/store/columns.h"

namespace surefoot::server {
namespace {

absl::StatusOr<Pq<PGconn, PQfinish>> ConnectToPrimary(const std::string& url) {
  // The URL overrides the settings before it, and not those after it.
  const std::array<const char*, 6> names = {
      "fallback_application_name", "connect_timeout",      "dbname",
      "client_encoding",           "target_session_attrs", nullptr};
  const std::array values = {"surefootd", "5", url.c_str(), "UTF8", "read-write"};
  Pq<PGconn, PQfinish> connection(PQconnectdbParams(names.data(), values.data(), 1));
  if (PQstatus(connection.get()) != CONNECTION_OK) {
    const absl::string_view cause = PQerrorMessage(connection.get());
    return PostgresError(absl::StrCat(
        cause, absl::StrContains(cause, "read-only") ? "(name the primary, not a standby)" : ""));
  }
  const absl::string_view encoding =
      absl::NullSafeStringView(PQparameterStatus(connection.get(), "server_encoding"));
  if (encoding != "UTF8") {
    return StoreError(
        absl::StrCat("the database's encoding is ", encoding, "; create one with ENCODING 'UTF8'"));
  }
  return connection;
}

void QueueSettings(Pipeline& session, const PostgresTimeouts& timeouts) {
  const auto set = [&](std::string_view name, std::string_view value) {
    session.Queue("SELECT set_config($1, $2, false)", {name, value});
  };
  // Every level but `off` waits for the disk. Once it is set here, a reload cannot lower it.
  session.Queue(R"(SELECT set_config('synchronous_commit',
      coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false))");
  // A statement must see what was committed while its transaction waited for a lock.
  set("default_transaction_isolation", "read committed");
  set("idle_in_transaction_session_timeout",
      absl::StrCat(absl::ToInt64Milliseconds(timeouts.frozen_replica)));
  set("lock_timeout", absl::StrCat(absl::ToInt64Milliseconds(timeouts.lock)));
  // PostgreSQL keeps notifications until every listener has them, so it must notice a lost one.
  set("tcp_keepalives_idle", "30s");
  set("tcp_user_timeout", "60s");
  set("client_min_messages", "warning");  // See Pipeline's constructor.
  // A prepared statement keeps the plan that suited its table when that was nearly empty.
  set("enable_seqscan", "off");
  set("jit", "off");
}

// A session holds an advisory lock on its identity. The first key is "Sure" in ASCII. One that
// waits for a standby is left to finish, as ending it would bring its commit into view.
void QueueSuccession(Pipeline& session, int64_t identity) {
  session.Queue(R"(SELECT pg_terminate_backend(pid)
                   FROM pg_locks JOIN pg_stat_activity USING (pid)
                   WHERE locktype = 'advisory' AND classid = 1400205925 AND objid = $1
                     AND objsubid = 2 AND datname = current_database()
                     AND wait_event IS DISTINCT FROM 'SyncRep')",
                {identity});
  session.Queue("SELECT pg_advisory_lock(1400205925, CAST($1 AS INTEGER))", {identity});
}

// The process that serves the connection now. It asks in a way that leaves nothing in a session.
absl::StatusOr<std::string> ServingProcess(PGconn* connection) {
  const Pq<PGresult, PQclear> result(PQexec(connection, "SELECT pg_backend_pid()"));
  if (PQntuples(result.get()) != 1) return PostgresError(PQerrorMessage(connection));
  return std::string(PQgetvalue(result.get(), 0, 0));
}

}  // namespace

absl::Status CheckPostgresUrl(const std::string& url) {
  const size_t at = url.rfind('@');
  const Pq<PQconninfoOption, PQconninfoFree> options(PQconninfoParse(url.c_str(), nullptr));
  bool valid =
      options && (at == std::string::npos || url.find_first_of("@/?", url.find("//") + 2) == at);
  for (const PQconninfoOption* option = options.get(); valid && option->keyword; ++option) {
    if (absl::string_view(option->keyword) == "port" && option->val != nullptr) {
      valid = absl::string_view(option->val).find_first_not_of("0123456789,") == std::string::npos;
    }
  }
  if (valid) return absl::OkStatus();
  return StoreError(
      "its URL is not postgres://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE with names that "
      "libpq knows. Inside a part, write % as %25, @ as %40, / as %2F, ? as %3F, & as %26 and "
      "= as %3D");
}

// A pooler announces a process number of its own making. In session mode each client then keeps one
// process to itself. In the other modes the next client gets it, or this one gets another.
absl::Status CheckPooler(const std::string& url) {
  constexpr int kRounds = 8;  // On a busy pooler, one round may look like session mode by chance.
  SUREFOOT_ASSIGN_OR_RETURN(const auto one, ConnectToPrimary(url));
  SUREFOOT_ASSIGN_OR_RETURN(const std::string first, ServingProcess(one.get()));
  if (first == absl::StrCat(PQbackendPID(one.get()))) return absl::OkStatus();
  SUREFOOT_ASSIGN_OR_RETURN(const auto other, ConnectToPrimary(url));
  for (int round = 0; round < kRounds; ++round) {
    SUREFOOT_ASSIGN_OR_RETURN(const std::string again, ServingProcess(one.get()));
    SUREFOOT_ASSIGN_OR_RETURN(const std::string others, ServingProcess(other.get()));
    if (again == first && others != first) continue;
    return StoreError(
        "it is behind a pooler in transaction or statement mode, such as PgBouncer's. Surefoot "
        "keeps locks and settings in its sessions: set pool_mode = session, or connect directly");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Session>> Session::Start(const SessionSettings& settings) {
  SUREFOOT_ASSIGN_OR_RETURN(auto connection, ConnectToPrimary(settings.url));
  auto session = std::make_unique<Session>(std::move(connection));
  SUREFOOT_TRY(session->Survey(settings.timeouts));
  std::random_device random;
  session->key_ = std::uniform_int_distribution<int64_t>()(random);
  session->Queue("SELECT pg_advisory_lock($1)", {session->key_});
  QueueSuccession(*session, settings.identity);
  if (settings.listens) session->QueueOnce("LISTEN " + session->channel_);
  SUREFOOT_TRY(session->Sync(settings.timeouts.answer));
  return session;
}

absl::Status Session::Survey(const PostgresTimeouts& timeouts) {
  QueueSettings(*this, timeouts);
  QueueQuery(R"(
      SELECT (SELECT CAST(oid AS BIGINT) FROM pg_namespace WHERE nspname = current_schema()),
             CAST(pg_backend_pid() AS BIGINT),
             (SELECT count(*) FROM pg_stat_activity
              WHERE wait_event = 'SyncRep' AND usename = current_user
                AND state_change < clock_timestamp() - $1 * INTERVAL '1 millisecond'))",
             {absl::ToInt64Milliseconds(timeouts.frozen_replica)});
  SUREFOOT_TRY(Sync(timeouts.answer));
  int64_t stuck_commits = 0;
  TakeRows([&](const Row& row) {
    schema_ = row.Int(0);
    process_ = row.Int(1);
    stuck_commits = row.Int(2);
  });
  if (schema_ == 0) return StoreError("no schema in its search_path exists; create one first");
  // A session in that wait outlives its client, so more attempts would use up the connections.
  if (stuck_commits > 0) return StoreError("PostgreSQL is waiting for its synchronous standby");
  channel_ = absl::StrCat("surefoot_", schema_);
  return absl::OkStatus();
}

int64_t Session::transaction_lock() const {
  constexpr int64_t kSure = 0x53757265;  // In ASCII.
  return kSure << 32 | schema_;
}

absl::Status Session::CreateTableOfSessions(absl::Duration patience) {
  int64_t found = 0;
  Queue(R"(SELECT 1 FROM pg_tables
           WHERE schemaname = current_schema() AND tablename = 'surefoot_sessions')",
        {}, &found);
  SUREFOOT_TRY(Sync(patience));
  if (found > 0) return absl::OkStatus();
  // Not the transactions' lock, which a server that came first may hold for a long migration.
  Queue("SELECT pg_advisory_xact_lock($1)", {-transaction_lock()});
  Queue("CREATE TABLE IF NOT EXISTS surefoot_sessions (key BIGINT PRIMARY KEY)");
  return Sync(patience);
}

absl::Status Session::Enrol(absl::Duration patience) {
  Queue("INSERT INTO surefoot_sessions VALUES ($1) ON CONFLICT (key) DO UPDATE SET key = $1",
        {key_});
  Queue(R"(DELETE FROM surefoot_sessions WHERE key IN
             (SELECT key FROM surefoot_sessions
              WHERE key <> $1 AND pg_try_advisory_xact_lock_shared(key) FOR UPDATE SKIP LOCKED))",
        {key_});
  SUREFOOT_TRY(Sync(patience));
  enrolled_ = true;
  return absl::OkStatus();
}

absl::Status Session::SyncDurably(absl::Duration patience,
                                  absl::FunctionRef<void(const Row&)> visit) {
  int64_t ended = 0;
  if (enrolled_) {
    Queue(
        "SELECT 1 FROM surefoot_sessions WHERE key <> $1 AND pg_try_advisory_xact_lock_shared(key)",
        {key_}, &ended);
  }
  SUREFOOT_TRY(Sync(patience));
  TakeRows(visit);
  return ended > 0 ? Enrol(patience) : absl::OkStatus();
}

}  // namespace surefoot::server
