#include "server/services/janitor.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "planner/base/error.h"
#include "server/services/status_chores.h"
#include "server/store/discard_table.h"
#include "server/store/doubt_table.h"
#include "server/store/lease_table.h"
#include "server/store/probe.h"
#include "server/store/role_check_table.h"
#include "server/store/role_table.h"
#include "server/store/run_table.h"
#include "server/store/status_table.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

constexpr absl::Duration kOften = absl::Seconds(1);
constexpr absl::Duration kSeldom = absl::Minutes(1);
// Leaves most of the store's time to callers.
constexpr absl::Duration kBetweenPortions = absl::Milliseconds(5);

struct Chore {
  const char* name;
  absl::Duration period;
  std::function<void(ChoreDone)> run;
  bool failing = false;
};

void Repeat(EventLoop& loop, const std::shared_ptr<Chore>& chore,
            absl::Duration delay = absl::ZeroDuration()) {
  loop.After(delay, [&loop, chore] {
    chore->run([&loop, chore](const absl::StatusOr<Progress>& progress) {
      if (!progress.ok() && !chore->failing) {
        Log(LogLevel::kWarning, "chore failed",
            {{"chore", chore->name}, {"error", std::string(progress.status().message())}});
      }
      chore->failing = !progress.ok();
      const bool more = progress.ok() && *progress == Progress::kSome;
      Repeat(loop, chore, more ? kBetweenPortions : chore->period);
    });
  });
}

absl::StatusOr<Progress> AllIf(const absl::Status& status) {
  if (!status.ok()) return status;
  return Progress::kAll;
}

class ForgettingDoubt final : public Operation {
 public:
  explicit ForgettingDoubt(v1::Doubt doubt) : doubt_(std::move(doubt)) {}

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance) return Decision();
    Edit edit(*view.instance);
    edit.AddRecords(doubt_.run_id(), {.forget_doubts = {doubt_}});
    return std::move(edit).Finish();
  }
  void Finish(Mailbox& /*mailbox*/, const absl::Status& /*status*/) override {}

  bool tolerates_defect() const override { return true; }

 private:
  v1::Doubt doubt_;
};

void ForgetOldDoubts(Backend& backend, ChoreDone done) {
  constexpr int64_t kPortion = 100;
  const absl::Time time =
      backend.runtime.Now() - std::max(backend.options.retention, kLeastRequestMemory);
  backend.store.Run(
      Lane::kBulkRead,
      [time](Database& database) { return FindOldDoubts(database, time, kPortion); },
      [&backend, done = std::move(done)](const absl::StatusOr<std::vector<OldDoubt>>& old) mutable {
        if (!old.ok()) return done(old.status());
        for (const auto& [instance, doubt] : *old) {
          backend.instances.Submit(instance, std::make_unique<ForgettingDoubt>(doubt));
        }
        done(Progress::kAll);
      });
}

void HearOtherServers(Backend& backend, ChoreDone done) {
  backend.store.Run(
      Lane::kWrite,
      [](Database& database) { return absl::StatusOr<Notices>(database.TakeNotices()); },
      [&backend, done = std::move(done)](const absl::StatusOr<Notices>& notices) mutable {
        backend.instances.OnNotices(*notices);
        done(Progress::kAll);
      });
}

void EndAbandonedRuns(Backend& backend, ChoreDone done) {
  constexpr int64_t kPortion = 1'000;
  backend.instances.RetryRefreshes();
  backend.store.Run(
      Lane::kBulkRead,
      [&self = backend.self](Database& database) {
        return FindAbandonedInstances(database, self, kPortion);
      },
      [&backend,
       done = std::move(done)](const absl::StatusOr<std::vector<std::string>>& names) mutable {
        if (!names.ok()) return done(names.status());
        for (const std::string& name : *names) backend.instances.Refresh(name);
        done(Progress::kAll);
      });
}

void UpdateGauges(Backend& backend, ChoreDone done) {
  backend.metrics.queued_searches.Set(static_cast<double>(backend.searches.queued()));
  backend.store.Run(
      Lane::kBulkRead, CountBlockingDoubts,
      [&backend, done = std::move(done)](const absl::StatusOr<BlockingDoubts>& doubts) mutable {
        backend.metrics.store_up.Set(doubts.ok() ? 1 : 0);
        if (!doubts.ok()) return done(doubts.status());
        backend.metrics.steps_in_doubt.Set(static_cast<double>(doubts->count));
        backend.metrics.oldest_doubt_age.Set(
            std::max(0.0, absl::ToDoubleSeconds(backend.runtime.Now() - doubts->oldest)));
        done(Progress::kAll);
      });
}

// A server that is NOT_SERVING gets no calls, so only a probe can show that it may serve again.
void ProbeAfterFailure(Backend& backend, Health& health, ChoreDone done) {
  if (!backend.instances.TakeCommitFailure() && health.writable()) return done(Progress::kAll);
  backend.store.Run(
      Lane::kWrite,
      [&self = backend.self](Database& database) { return ProbeWriting(database, self); },
      [&health, done = std::move(done)](const absl::Status& status) mutable {
        health.SetWritable(status.ok());
        done(AllIf(status));
      });
}

void TryLanes(Store& store, std::vector<Lane> lanes, ChoreDone done) {
  if (lanes.empty()) return done(Progress::kAll);
  const Lane lane = lanes.back();
  lanes.pop_back();
  store.Run(
      lane, [](Database& database) { return database.Query("SELECT 1", {}, [](const Row&) {}); },
      [&store, lanes = std::move(lanes),
       done = std::move(done)](const absl::Status& status) mutable {
        if (!status.ok()) return done(status);
        TryLanes(store, std::move(lanes), std::move(done));
      });
}

// A database that is short of connections may let a replica keep its lease, and yet not read. One
// failure says little, since a connection that was lost while idle takes a moment to replace.
void CheckConnections(Store& store, Health& health, const std::shared_ptr<int>& failures,
                      ChoreDone done) {
  TryLanes(
      store, {Lane::kLargeRead, Lane::kLargeWrite, Lane::kBulkRead, Lane::kWrite, Lane::kRead},
      [&health, failures, done = std::move(done)](const absl::StatusOr<Progress>& tried) mutable {
        *failures = tried.ok() ? 0 : *failures + 1;
        health.SetConnected(*failures < 2);
        done(tried);
      });
}

// All of it runs on the lease's own loop and connection.
absl::Status KeepLease(Backend& backend, Health& health) {
  const Store::Connection connection = backend.store.lease_connection();
  const auto renew = [&backend, &health, connection] {
    absl::Status renewed = RenewLease(*connection.database, backend.self, backend.options.lease);
    // A connection that was lost while idle is found out only by using it.
    if (!renewed.ok())
      renewed = RenewLease(*connection.database, backend.self, backend.options.lease);
    health.SetLeased(renewed.ok());
    return renewed;
  };
  SUREFOOT_TRY(renew());
  // It is also how a replica learns that it has lost the store, and must send its clients away.
  const absl::Duration period = std::min(backend.options.lease / 5, kOften / 2);
  Repeat(*connection.loop,
         std::make_shared<Chore>(
             Chore{"lease", period, [renew](ChoreDone done) { done(AllIf(renew())); }}),
         period);
  return absl::OkStatus();
}

}  // namespace

absl::Status StartJanitor(Backend& backend, Health& health) {
  const auto add = [&](const char* name, absl::Duration period, const auto& run) {
    Repeat(backend.loop,
           std::make_shared<Chore>(Chore{name, period, [&backend, run = run](ChoreDone done) {
                                           run(backend, std::move(done));
                                         }}));
  };
  // `work` takes the database and the time, and does one portion.
  const auto add_cleaning = [&](const char* name, absl::Duration period, auto work) {
    add(name, period, [work](Backend& self, ChoreDone done) {
      self.store.Run(
          Lane::kLargeWrite,
          [work, now = self.runtime.Now()](Database& database) { return work(database, now); },
          std::move(done));
    });
  };

  // A server that has its store to itself needs no lease: any run that is not its own is dead.
  if (backend.store.shared()) {
    SUREFOOT_TRY(KeepLease(backend, health));
    add("notices", absl::Milliseconds(20), HearOtherServers);
    add("connections", kOften,
        [&health, failures = std::make_shared<int>()](Backend& self, ChoreDone done) {
          CheckConnections(self.store, health, failures, std::move(done));
        });
  }
  add("abandoned runs", kOften, EndAbandonedRuns);
  add("old doubts", kOften, ForgetOldDoubts);
  add("gauges", kOften, UpdateGauges);
  add("status gauges", kOften,
      [gauges = std::make_shared<StatusGauges>()](Backend& self, ChoreDone done) {
        gauges->Update(self, std::move(done));
      });
  add("finished instances", kOften, DeleteFinishedInstances);
  add("probe", kOften, [&health](Backend& self, ChoreDone done) {
    ProbeAfterFailure(self, health, std::move(done));
  });

  const absl::Duration retention = backend.options.retention;
  add_cleaning("retention", kOften, [retention](Database& database, absl::Time now) {
    return DeleteOldRuns(database, now, retention);
  });
  add_cleaning("timers", kOften, WakeByTimers);
  add_cleaning("new roles", kOften,
               [](Database& database, absl::Time) { return WakeByNewRoles(database); });
  add_cleaning("value batches", kOften,
               [](Database& database, absl::Time) { return UnpackBatch(database, std::nullopt); });
  add_cleaning("discarded values", kOften,
               [](Database& database, absl::Time) { return DeleteDiscardedValues(database, ""); });
  add_cleaning("deleted instances", kOften,
               [](Database& database, absl::Time) { return PurgeDeletedInstances(database); });
  add_cleaning("role versions", kSeldom, [retention](Database& database, absl::Time now) {
    return PruneRoleVersions(database, now - retention);
  });
  add_cleaning("role checks", kSeldom, [](Database& database, absl::Time now) {
    return AllIf(CloseOldRoleChecks(database, now - absl::Hours(1)));
  });
  return absl::OkStatus();
}

}  // namespace surefoot::server
