#include "server/services/status_chores.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "server/store/status_table.h"

namespace surefoot::server {
namespace {

constexpr int64_t kDeletedInPortion = 128;
// Counting may take one part in so many of the time.
constexpr int kCountingShare = 400;
constexpr absl::Duration kLongestBetweenCounts = absl::Minutes(2);

struct Counted {
  std::vector<StatusCount> counts;
  absl::Duration time;
};

// Tells the janitor when the last of its deletions lets go of it.
struct Deletions {
  ~Deletions() { done(status.ok() ? absl::StatusOr<Progress>(progress) : status); }

  ChoreDone done;
  Progress progress = Progress::kAll;
  absl::Status status;
};

class DeletingFinished final : public Operation {
 public:
  explicit DeletingFinished(std::shared_ptr<Deletions> all) : all_(std::move(all)) {}

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance || view.instance->head.standing->code != v1::STATUS_CODE_FINISHED) {
      return Decision();
    }
    return Edit(*view.instance, InstanceWrite::Kind::kDelete).Finish();
  }
  void Finish(Mailbox& /*mailbox*/, const absl::Status& status) override {
    all_->status.Update(status);
  }

  Weight decision_weight(const InstanceView& view) const override {
    return view.instance ? view.instance->weight() : Weight::kLight;
  }
  bool tolerates_defect() const override { return true; }

 private:
  std::shared_ptr<Deletions> all_;
};

}  // namespace

void DeleteFinishedInstances(Backend& backend, ChoreDone done) {
  backend.store.Run(
      Lane::kBulkRead,
      [now = backend.runtime.Now(), retention = backend.options.retention](Database& database) {
        return FindExpired(database, now, retention, kDeletedInPortion);
      },
      [&backend,
       done = std::move(done)](const absl::StatusOr<std::vector<std::string>>& names) mutable {
        if (!names.ok()) return done(names.status());
        const auto all = std::make_shared<Deletions>();
        all->done = std::move(done);
        if (std::ssize(*names) == kDeletedInPortion) all->progress = Progress::kSome;
        for (const std::string& name : *names) {
          backend.instances.Submit(name, std::make_unique<DeletingFinished>(all));
        }
      });
}

void StatusGauges::Update(Backend& backend, ChoreDone done) {
  const absl::Duration start = backend.runtime.Uptime();
  if (start < next_count_) return done(Progress::kAll);
  backend.store.Run(
      Lane::kBulkRead,
      [&runtime = backend.runtime](Database& database) -> absl::StatusOr<Counted> {
        const absl::Duration begun = runtime.Uptime();
        SUREFOOT_ASSIGN_OR_RETURN(std::vector<StatusCount> counts, CountByStatus(database));
        return Counted{std::move(counts), runtime.Uptime() - begun};
      },
      [this, &backend, start,
       done = std::move(done)](const absl::StatusOr<Counted>& found) mutable {
        if (!found.ok()) return done(found.status());
        next_count_ = start + std::min(kCountingShare * found->time, kLongestBetweenCounts);
        std::vector<Metrics::InstanceCount> counts;
        for (const auto& [role, code, count, oldest] : found->counts) {
          counts.push_back({role, code, count, backend.runtime.Now() - oldest});
        }
        backend.metrics.SetInstances(counts);
        done(Progress::kAll);
      });
}

}  // namespace surefoot::server
