#include "server/services/janitor.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "server/store/doubt_table.h"
#include "server/store/lease_table.h"
#include "server/store/run_table.h"
#include "server/telemetry/log.h"

namespace surefoot::server {
namespace {

// Chores work in portions, so that they never hold up the loop for long.
constexpr int64_t kPortion = 100;
constexpr absl::Duration kBetweenPortions = absl::Milliseconds(5);

// Returns whether it has more to do right away.
using Chore = std::function<absl::StatusOr<bool>(Backend&)>;

void Repeat(Backend& backend, const char* name, const Chore& chore, absl::Duration period,
            absl::Duration delay = absl::ZeroDuration(), bool failing = false) {
  backend.loop.After(delay, [=, &backend] {
    const absl::StatusOr<bool> more = chore(backend);
    if (!more.ok() && !failing) {
      Log(LogLevel::kWarning, "chore failed",
          {{"chore", name}, {"error", std::string(more.status().message())}});
    }
    Repeat(backend, name, chore, period, more.value_or(false) ? kBetweenPortions : period,
           !more.ok());
  });
}

class DoubtForgetter final : public Operation {
 public:
  explicit DoubtForgetter(v1::Doubt doubt) : doubt_(std::move(doubt)) {}

  absl::Status Decide(Resident& resident, std::optional<InstanceWrite>& write) override {
    if (!resident.instance) return absl::OkStatus();
    write = resident.instance->NextWrite();
    write->run = RunRecords{.forget_doubt = doubt_};
    return absl::OkStatus();
  }
  void Finish(Resident& /*resident*/, const absl::Status& /*status*/) override {}

 private:
  v1::Doubt doubt_;
};

absl::StatusOr<bool> ForgetOldDoubts(Backend& backend) {
  const absl::Duration memory = std::max(backend.options.retention, kLeastRequestMemory);
  const absl::StatusOr<std::vector<OldDoubt>> old =
      FindOldDoubts(backend.database, absl::Now() - memory, kPortion);
  SUREFOOT_TRY(old.status());
  for (const auto& [instance, doubt] : *old) {
    backend.instances.Submit(instance, std::make_unique<DoubtForgetter>(doubt));
  }
  return false;
}

absl::StatusOr<bool> HeedOtherServers(Backend& backend) {
  backend.instances.Heed(backend.database.TakeNotices());
  return false;
}

absl::StatusOr<bool> EndAbandonedRuns(Backend& backend) {
  backend.instances.RetryVisits();
  const absl::StatusOr<std::vector<std::string>> names =
      FindAbandonedInstances(backend.database, backend.instances.self(), 10 * kPortion);
  SUREFOOT_TRY(names.status());
  for (const std::string& name : *names) backend.instances.Visit(name);
  return false;
}

absl::StatusOr<bool> ApplyRetention(Backend& backend) {
  const absl::StatusOr<int64_t> deleted =
      DeleteOldRuns(backend.database, absl::Now(), backend.options.retention, kPortion);
  SUREFOOT_TRY(deleted.status());
  return *deleted == kPortion;
}

absl::StatusOr<bool> UpdateGauges(Backend& backend) {
  backend.metrics.queued_searches.Set(static_cast<double>(backend.searches.queued()));
  const absl::StatusOr<BlockingDoubts> doubts = CountBlockingDoubts(backend.database);
  backend.metrics.store_up.Set(doubts.ok() ? 1 : 0);
  SUREFOOT_TRY(doubts.status());
  backend.metrics.steps_in_doubt.Set(static_cast<double>(doubts->count));
  backend.metrics.oldest_doubt_age.Set(
      std::max(0.0, absl::ToDoubleSeconds(absl::Now() - doubts->oldest)));
  return false;
}

}  // namespace

absl::Status StartJanitor(Backend& backend, std::function<void(bool)> on_lease) {
  // A server that has its store to itself needs no lease: any run that is not its own is dead.
  if (backend.database.shared()) {
    const Chore keep_lease = [on_lease =
                                  std::move(on_lease)](Backend& self) -> absl::StatusOr<bool> {
      const absl::Status renewed =
          RenewLease(self.database, self.instances.self(), self.options.lease);
      on_lease(renewed.ok());
      SUREFOOT_TRY(renewed);
      return false;
    };
    SUREFOOT_TRY(keep_lease(backend).status());
    Repeat(backend, "lease", keep_lease, backend.options.lease / 5);
    Repeat(backend, "notices", HeedOtherServers, absl::Milliseconds(20));
  }
  Repeat(backend, "abandoned runs", EndAbandonedRuns, absl::Seconds(1));
  Repeat(backend, "retention", ApplyRetention, absl::Seconds(1));
  Repeat(backend, "old doubts", ForgetOldDoubts, absl::Seconds(1));
  Repeat(backend, "gauges", UpdateGauges, absl::Seconds(1));
  return absl::OkStatus();
}

}  // namespace surefoot::server
