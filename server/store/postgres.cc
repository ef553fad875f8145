#include "server/store/postgres.h"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "server/store/columns.h"
#include "server/store/postgres_link.h"
#include "server/store/postgres_session.h"

namespace surefoot::server {
namespace {

// What the transactions of schema version 1 lock: "Surefoot" in ASCII. A migration waits for them.
constexpr int64_t kFirstSchemasLock = 0x53757265'666F6F74;

// A notification holds names, a line each. A role's starts with a tab, which no name has.
constexpr size_t kMaxPayloadBytes = 7999;

// PostgreSQL's own time-out covers only a session that is idle, and not one whose replica froze
// halfway through sending a pipeline or reading a result.
constexpr char kEndFrozenReplicas[] = R"(
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND (CAST(classid AS BIGINT) << 32 | CAST(objid AS BIGINT)) = $1
      AND datname = current_database() AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - $2 * INTERVAL '1 millisecond')";

class Postgres final : public Database {
 public:
  static absl::StatusOr<std::unique_ptr<Postgres>> Open(SessionSettings settings) {
    std::random_device random;
    settings.identity = std::uniform_int_distribution<int32_t>()(random);
    SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Session> first, Session::Start(settings));
    return std::make_unique<Postgres>(std::move(first), settings);
  }

  Postgres(std::unique_ptr<Session> first, const SessionSettings& settings)
      : url_(settings.url),
        timeouts_(settings.timeouts),
        link_(std::move(first), [settings] { return Session::Start(settings); }) {}

  absl::StatusOr<std::unique_ptr<Database>> ConnectAgain() override {
    SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Postgres> another,
                              Open({.url = url_, .timeouts = timeouts_, .listens = false}));
    if (adopted_) SUREFOOT_TRY(another->Adopt());
    return another;
  }

  bool shared() const override { return true; }

  absl::Status Adopt() override {
    SUREFOOT_ASSIGN_OR_RETURN(Session* const session, GetSession());
    SUREFOOT_TRY(session->CreateTableOfSessions(timeouts_.answer));
    adopted_ = true;
    return GetSession().status();
  }

  absl::Status Query(const char* sql, SqlValues values,
                     absl::FunctionRef<void(const Row&)> visit) override {
    SUREFOOT_TRY(error_);
    SUREFOOT_ASSIGN_OR_RETURN(Session* const session, transaction_ ? transaction_ : GetSession());
    session->QueueQuery(sql, values);
    if (transaction_ == nullptr) return session->SyncDurably(timeouts_.answer, visit);
    SUREFOOT_TRY(Flush());
    session->TakeRows(visit);
    return absl::OkStatus();
  }

  absl::Status QueryEach(const char* sql, std::span<const std::string_view> keys,
                         absl::FunctionRef<void(const Row&)> visit) override {
    SUREFOOT_ASSIGN_OR_RETURN(Session* const session, GetSession());
    for (size_t i = 0; i < keys.size(); ++i) {
      session->QueueQuery(sql, {keys[i]});
      if (i + 1 < keys.size() && !session->full()) continue;
      SUREFOOT_TRY(session->SyncDurably(timeouts_.answer, visit));
    }
    return absl::OkStatus();
  }

  void Begin(Lock lock) override {
    const absl::StatusOr<Session*> session = GetSession();
    error_ = session.status();
    if (!error_.ok()) return;
    transaction_ = *session;
    patience_ = timeouts_.answer;
    transaction_->Queue("BEGIN");
    switch (lock) {
      case Lock::kShared:
        transaction_->Queue("SELECT pg_advisory_xact_lock_shared($1)",
                            {transaction_->transaction_lock()});
        break;
      case Lock::kExclusive:
        TakeExclusiveLock();
        patience_ = timeouts_.role_change;
        break;
      case Lock::kMigration:
        patience_ = timeouts_.migration + timeouts_.answer;
        transaction_->Queue("SELECT set_config('lock_timeout', $1, true)",
                            {absl::StrCat(absl::ToInt64Milliseconds(timeouts_.migration))});
        transaction_->Queue("SELECT pg_advisory_xact_lock($1)", {kFirstSchemasLock});
        TakeExclusiveLock();
        break;
      case Lock::kSnapshot:
        transaction_->Queue("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        break;
    }
  }

  void Execute(const char* sql, SqlValues values, int64_t* changed) override {
    if (changed != nullptr) *changed = 0;
    if (!error_.ok()) return;
    transaction_->Queue(sql, values, changed);
    if (transaction_->full()) Flush().IgnoreError();  // It is kept.
  }

  absl::Status Flush() override {
    if (error_.ok()) error_ = transaction_->Sync(patience_);
    return error_;
  }

  absl::Status Commit() override {
    if (error_.ok()) {
      transaction_->Queue("COMMIT");
      // Afterwards, because a commit that notifies holds one lock for the whole cluster until it
      // is synced. A transaction that does nothing else has no sync to wait for.
      for (const std::string& payload : notifications_) {
        transaction_->Queue("SELECT pg_notify($1, $2)", {transaction_->channel(), payload});
      }
    }
    absl::Status status = Flush();
    if (status.ok()) transaction_ = nullptr;
    Rollback();
    return status;
  }

  void Rollback() override {
    if (transaction_ != nullptr) {
      Flush().IgnoreError();  // A failure in the same pipeline would skip the ROLLBACK.
      const bool was_blocked = transaction_->lock_timed_out();
      transaction_->Queue("ROLLBACK");
      if (was_blocked) {
        transaction_->Queue(kEndFrozenReplicas,
                            {transaction_->transaction_lock(),
                             absl::ToInt64Milliseconds(timeouts_.frozen_replica)});
      }
      transaction_->Sync(timeouts_.answer).IgnoreError();
    }
    transaction_ = nullptr;
    notifications_.clear();
    error_ = absl::OkStatus();
  }

  void Announce(const Notices& notices) override {
    std::string payload;
    for (const std::string& role : notices.roles) absl::StrAppend(&payload, "\t", role, "\n");
    for (const std::string& name : notices.instances) {
      if (payload.size() + name.size() + 1 > kMaxPayloadBytes) {
        notifications_.push_back(std::exchange(payload, ""));
      }
      absl::StrAppend(&payload, name, "\n");
    }
    if (!payload.empty()) notifications_.push_back(std::move(payload));
  }

  Notices TakeNotices() override {
    const absl::StatusOr<Session*> session = link_.Get(false);
    if (!session.ok()) return {};
    Notices notices{.everything = link_.TakeReplaced()};
    for (const std::string& payload : (*session)->TakeNotifications((*session)->process())) {
      for (absl::string_view name : absl::StrSplit(payload, '\n', absl::SkipEmpty())) {
        auto& names = absl::ConsumePrefix(&name, "\t") ? notices.roles : notices.instances;
        names.emplace_back(name);
      }
    }
    return notices;
  }

 private:
  absl::StatusOr<Session*> GetSession() {
    SUREFOOT_ASSIGN_OR_RETURN(Session* const session, link_.Get(true));
    if (adopted_ && !session->enrolled()) SUREFOOT_TRY(session->Enrol(timeouts_.answer));
    return session;
  }

  // Waits for it here, so that a frozen database is found out before patience is extended.
  void TakeExclusiveLock() {
    transaction_->Queue("SELECT pg_advisory_xact_lock($1)", {transaction_->transaction_lock()});
    Flush().IgnoreError();  // It is kept.
  }

  const std::string url_;
  const PostgresTimeouts timeouts_;
  PostgresLink link_;
  bool adopted_ = false;
  // Of the open transaction, which never moves to another connection.
  Session* transaction_ = nullptr;
  std::vector<std::string> notifications_;
  absl::Duration patience_;
  absl::Status error_;
};

}  // namespace

PostgresTimeouts PostgresTimeouts::Within(absl::Duration lease) {
  const absl::Duration frozen = std::clamp(lease / 5, absl::Milliseconds(500), absl::Minutes(1));
  return {.frozen_replica = frozen,
          .lock = frozen + absl::Seconds(1),
          .answer = frozen + absl::Seconds(3)};
}

absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url,
                                                       const PostgresTimeouts& timeouts) {
  SUREFOOT_TRY(CheckPostgresUrl(url));
  SUREFOOT_TRY(CheckPooler(url));
  return Postgres::Open({.url = url, .timeouts = timeouts, .listens = true});
}

std::string DescribePostgresUrl(const std::string& url) {
  if (!CheckPostgresUrl(url).ok()) return "postgres://";
  const Pq<PQconninfoOption, PQconninfoFree> options(PQconninfoParse(url.c_str(), nullptr));
  const auto part = [&](const char* before, std::string_view keyword, const char* after) {
    const PQconninfoOption* option = options.get();
    while (option->keyword != keyword) ++option;
    return option->val == nullptr ? "" : absl::StrCat(before, option->val, after);
  };
  return absl::StrCat("postgres://", part("", "user", "@"), part("", "host", ""),
                      part(":", "port", ""), part("/", "dbname", ""));
}

}  // namespace surefoot::server
