#include "server/store/postgres.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "server/store/columns.h"
#include "server/store/postgres_link.h"
#include "server/store/postgres_session.h"

namespace surefoot::server {
namespace {

// The advisory lock that every transaction takes: "Surefoot" in ASCII.
constexpr int64_t kTransactionLock = 0x53757265'666F6F74;

// A notification holds names, a line each. A role's starts with a tab, which no name has.
constexpr char kNotify[] = "SELECT pg_notify('surefoot', $1)";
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
  static absl::StatusOr<std::unique_ptr<Database>> Open(SessionSettings settings) {
    std::random_device random;
    settings.identity = std::uniform_int_distribution<int32_t>()(random);
    SUREFOOT_ASSIGN_OR_RETURN(std::unique_ptr<Pipeline> first, StartSession(settings));
    return std::make_unique<Postgres>(std::move(first), settings);
  }

  Postgres(std::unique_ptr<Pipeline> first, const SessionSettings& settings)
      : url_(settings.url),
        timeouts_(settings.timeouts),
        link_(std::move(first), [settings] { return StartSession(settings); }) {}

  absl::StatusOr<std::unique_ptr<Database>> ConnectAgain() override {
    return Open({.url = url_, .timeouts = timeouts_, .listens = false});
  }

  bool shared() const override { return true; }
  absl::Status Adopt() override { return absl::OkStatus(); }

  absl::Status Query(const char* sql, SqlValues values,
                     absl::FunctionRef<void(const Row&)> visit) override {
    SUREFOOT_TRY(error_);
    SUREFOOT_ASSIGN_OR_RETURN(Pipeline* const pipeline,
                              transaction_ ? transaction_ : link_.Get(true));
    pipeline->QueueQuery(sql, values);
    SUREFOOT_TRY(transaction_ ? Flush() : pipeline->Sync(timeouts_.answer));
    pipeline->TakeRows(visit);
    return absl::OkStatus();
  }

  absl::Status QueryEach(const char* sql, std::span<const std::string_view> keys,
                         absl::FunctionRef<void(const Row&)> visit) override {
    SUREFOOT_ASSIGN_OR_RETURN(Pipeline* const pipeline, link_.Get(true));
    for (size_t i = 0; i < keys.size(); ++i) {
      pipeline->QueueQuery(sql, {keys[i]});
      if (i + 1 < keys.size() && !pipeline->full()) continue;
      SUREFOOT_TRY(pipeline->Sync(timeouts_.answer));
      pipeline->TakeRows(visit);
    }
    return absl::OkStatus();
  }

  void Begin(Lock lock) override {
    const absl::StatusOr<Pipeline*> pipeline = link_.Get(true);
    error_ = pipeline.status();
    if (!error_.ok()) return;
    transaction_ = *pipeline;
    patience_ = timeouts_.answer;
    transaction_->Queue("BEGIN");
    switch (lock) {
      case Lock::kShared:
        transaction_->Queue("SELECT pg_advisory_xact_lock_shared($1)", {kTransactionLock});
        break;
      case Lock::kExclusive:
        TakeExclusiveLock();
        patience_ = timeouts_.role_change;
        break;
      case Lock::kMigration:
        patience_ = timeouts_.migration + timeouts_.answer;
        transaction_->Queue("SELECT set_config('lock_timeout', $1, true)",
                            {absl::StrCat(absl::ToInt64Milliseconds(timeouts_.migration))});
        TakeExclusiveLock();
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
    if (error_.ok()) transaction_->Queue("COMMIT");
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
        transaction_->Queue(
            kEndFrozenReplicas,
            {kTransactionLock, absl::ToInt64Milliseconds(timeouts_.frozen_replica)});
      }
      transaction_->Sync(timeouts_.answer).IgnoreError();
    }
    transaction_ = nullptr;
    error_ = absl::OkStatus();
  }

  void Announce(const Notices& notices) override {
    std::string payload;
    for (const std::string& role : notices.roles) absl::StrAppend(&payload, "\t", role, "\n");
    for (const std::string& name : notices.instances) {
      if (payload.size() + name.size() + 1 > kMaxPayloadBytes) {
        Execute(kNotify, {std::exchange(payload, "")}, nullptr);
      }
      absl::StrAppend(&payload, name, "\n");
    }
    if (!payload.empty()) Execute(kNotify, {payload}, nullptr);
  }

  Notices TakeNotices() override {
    const absl::StatusOr<Pipeline*> pipeline = link_.Get(false);
    if (!pipeline.ok()) return {};
    Notices notices{.everything = link_.TakeReplaced()};
    for (const std::string& payload : (*pipeline)->TakeNotifications()) {
      for (absl::string_view name : absl::StrSplit(payload, '\n', absl::SkipEmpty())) {
        auto& names = absl::ConsumePrefix(&name, "\t") ? notices.roles : notices.instances;
        names.emplace_back(name);
      }
    }
    return notices;
  }

 private:
  // Waits for it here, so that a frozen database is found out before patience is extended.
  void TakeExclusiveLock() {
    transaction_->Queue("SELECT pg_advisory_xact_lock($1)", {kTransactionLock});
    Flush().IgnoreError();  // It is kept.
  }

  const std::string url_;
  const PostgresTimeouts timeouts_;
  PostgresLink link_;
  // Of the open transaction, which never moves to another connection.
  Pipeline* transaction_ = nullptr;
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
  return Postgres::Open({.url = url, .timeouts = timeouts, .listens = true});
}

}  // namespace surefoot::server
