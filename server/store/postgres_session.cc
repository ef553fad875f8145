#include "server/store/postgres_session.h"

#include <array>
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
  // A prepared statement keeps the plan that suited its table when that was nearly empty.
  set("enable_seqscan", "off");
  set("jit", "off");
}

// A session holds an advisory lock on its identity. The first key is "Sure" in ASCII.
void QueueSuccession(Pipeline& session, int64_t identity) {
  session.Queue(R"(SELECT pg_terminate_backend(pid) FROM pg_locks
                   WHERE locktype = 'advisory' AND classid = 1400205925 AND objid = $1
                     AND database = (SELECT oid FROM pg_database
                                     WHERE datname = current_database()))",
                {identity});
  session.Queue("SELECT pg_advisory_lock(1400205925, CAST($1 AS INTEGER))", {identity});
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

absl::StatusOr<std::unique_ptr<Pipeline>> StartSession(const SessionSettings& settings) {
  SUREFOOT_ASSIGN_OR_RETURN(auto connection, ConnectToPrimary(settings.url));
  auto session = std::make_unique<Pipeline>(std::move(connection));
  QueueSettings(*session, settings.timeouts);
  QueueSuccession(*session, settings.identity);
  if (settings.listens) session->Queue("LISTEN surefoot");
  SUREFOOT_TRY(session->Sync(settings.timeouts.answer));
  return session;
}

}  // namespace surefoot::server
