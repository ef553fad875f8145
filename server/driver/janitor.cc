#include "server/driver/janitor.h"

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
using Chore = std::function<absl::StatusOr<bool>(Driver&)>;

void Repeat(Driver& driver, const char* name, const Chore& chore, absl::Duration period,
            absl::Duration delay = absl::ZeroDuration(), bool failing = false) {
  driver.loop.After(delay, [=, &driver] {
    const absl::StatusOr<bool> more = chore(driver);
    if (!more.ok() && !failing) {
      Log(LogLevel::kWarning, "chore failed",
          {{"chore", name}, {"error", std::string(more.status().message())}});
    }
    Repeat(driver, name, chore, period, more.value_or(false) ? kBetweenPortions : period,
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

absl::StatusOr<bool> ForgetOldDoubts(Driver& driver) {
  const absl::Duration memory = std::max(driver.options.retention, kLeastRequestMemory);
  const absl::StatusOr<std::vector<OldDoubt>> old =
      FindOldDoubts(driver.database, absl::Now() - memory, kPortion);
  SUREFOOT_TRY(old.status());
  for (const auto& [instance, doubt] : *old) {
    driver.instances.Submit(instance, std::make_unique<DoubtForgetter>(doubt));
  }
  return false;
}

absl::StatusOr<bool> HeedOtherServers(Driver& driver) {
  driver.instances.Heed(driver.database.TakeNotices());
  return false;
}

absl::StatusOr<bool> EndAbandonedRuns(Driver& driver) {
  driver.instances.RetryVisits();
  const absl::StatusOr<std::vector<std::string>> names =
      FindAbandonedInstances(driver.database, driver.instances.self(), 10 * kPortion);
  SUREFOOT_TRY(names.status());
  for (const std::string& name : *names) driver.instances.Visit(name);
  return false;
}

absl::StatusOr<bool> ApplyRetention(Driver& driver) {
  const absl::StatusOr<int64_t> deleted =
      DeleteOldRuns(driver.database, absl::Now(), driver.options.retention, kPortion);
  SUREFOOT_TRY(deleted.status());
  return *deleted == kPortion;
}

absl::StatusOr<bool> UpdateGauges(Driver& driver) {
  driver.metrics.queued_searches.Set(static_cast<double>(driver.searches.queued()));
  const absl::StatusOr<BlockingDoubts> doubts = CountBlockingDoubts(driver.database);
  driver.metrics.store_up.Set(doubts.ok() ? 1 : 0);
  SUREFOOT_TRY(doubts.status());
  driver.metrics.steps_in_doubt.Set(static_cast<double>(doubts->count));
  driver.metrics.oldest_doubt_age.Set(
      std::max(0.0, absl::ToDoubleSeconds(absl::Now() - doubts->oldest)));
  return false;
}

}  // namespace

absl::Status StartJanitor(Driver& driver, std::function<void(bool)> on_lease) {
  // A server that has its store to itself needs no lease: any run that is not its own is dead.
  if (driver.database.shared()) {
    const Chore keep_lease = [on_lease =
                                  std::move(on_lease)](Driver& self) -> absl::StatusOr<bool> {
      const absl::Status renewed =
          RenewLease(self.database, self.instances.self(), self.options.lease);
      on_lease(renewed.ok());
      SUREFOOT_TRY(renewed);
      return false;
    };
    SUREFOOT_TRY(keep_lease(driver).status());
    Repeat(driver, "lease", keep_lease, driver.options.lease / 5);
    Repeat(driver, "notices", HeedOtherServers, absl::Milliseconds(20));
  }
  Repeat(driver, "abandoned runs", EndAbandonedRuns, absl::Seconds(1));
  Repeat(driver, "retention", ApplyRetention, absl::Seconds(1));
  Repeat(driver, "old doubts", ForgetOldDoubts, absl::Seconds(1));
  Repeat(driver, "gauges", UpdateGauges, absl::Seconds(1));
  return absl::OkStatus();
}

}  // namespace surefoot::server
