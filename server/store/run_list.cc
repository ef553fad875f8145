#include "server/store/run_list.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "server/base/ids.h"

// Ids sort by age, so $1 and $2 bound both the page and the time.
#define NEWEST_RUNS(condition)                                            \
  "SELECT record FROM runs WHERE id < $1 AND id >= $2 AND " condition     \
  " AND (SELECT count(*) FROM heads WHERE instance = runs.instance) > 0 " \
  "ORDER BY id DESC LIMIT $3"

namespace surefoot::server {
namespace {

class RunLister {
 public:
  RunLister(Database& database, const RunFilter& filter, const std::string& before, int64_t limit)
      : database_(database),
        filter_(filter),
        limit_(limit),
        before_(Ids::FirstTextAt(filter.start.to)),
        from_(Ids::FirstTextAt(filter.start.from)) {
    if (!before.empty()) before_ = std::min(before_, before);
    for (const v1::Failure failure : filter.failures) mask_ |= FailureBit(failure);
  }

  absl::StatusOr<std::vector<v1::Run>> List() && {
    if (!filter_.instance && mask_ == 0 && !filter_.role.empty()) {
      SUREFOOT_TRY(ReadVersions());
      return std::move(runs_);
    }
    // The failures of the first schema's runs are known only from their records.
    while (std::ssize(runs_) < limit_) {
      const size_t earlier = runs_.size();
      SUREFOOT_TRY(ReadMore());
      const bool all = std::cmp_less(runs_.size() - earlier, limit_);
      if (!all) before_ = runs_.back().id();
      std::erase_if(runs_, [&](const v1::Run& run) {
        return mask_ != 0 && (FailureBit(run.result().failure()) & mask_) == 0;
      });
      if (all) break;
    }
    Trim();
    return std::move(runs_);
  }

 private:
  absl::Status Read(const char* sql, SqlValues values) {
    MessageReader reader;
    SUREFOOT_TRY(database_.Query(
        sql, values, [&](const Row& row) { reader.Read(row, 0, runs_.emplace_back()); }));
    return reader.status();
  }

  absl::Status ReadMore() {
    if (filter_.instance) {
      return Read(NEWEST_RUNS("instance = $4 AND ($5 = '' OR role = $5) "
                              "AND (coalesce(failure, 0) & $6 <> 0 OR $6 = 0)"),
                  {before_, from_, limit_, *filter_.instance, filter_.role, mask_});
    }
    if ((mask_ & FailureBit(v1::FAILURE_WAITING)) != 0) {
      return Read(NEWEST_RUNS("failure & $4 <> 0 AND ($5 = '' OR role = $5)"),
                  {before_, from_, limit_, mask_, filter_.role});
    }
    if (mask_ != 0) {
      static_assert(1 << v1::FAILURE_WAITING == 2048, "the index of failed runs has this number");
      return Read(NEWEST_RUNS("failure <> 2048 AND failure & $4 <> 0 AND ($5 = '' OR role = $5)"),
                  {before_, from_, limit_, mask_, filter_.role});
    }
    return Read(NEWEST_RUNS("1 = 1"), {before_, from_, limit_});
  }

  // The index has a role's runs by version. Once the page is full, the earlier ones add little.
  absl::Status ReadVersions() {
    for (std::optional<int64_t> version = std::numeric_limits<int64_t>::max();;) {
      const int64_t later = *std::exchange(version, std::nullopt);
      SUREFOOT_TRY(database_.Query(R"(SELECT role_version FROM runs
                                      WHERE role = $1 AND role_version < $2
                                      ORDER BY role_version DESC LIMIT 1)",
                                   {filter_.role, later},
                                   [&](const Row& row) { version = row.Int(0); }));
      if (!version) return absl::OkStatus();
      SUREFOOT_TRY(Read(NEWEST_RUNS("role = $4 AND role_version = $5"),
                        {before_, from_, limit_, filter_.role, *version}));
      if (!std::ranges::is_sorted(runs_, std::greater(), &v1::Run::id)) {
        std::ranges::sort(runs_, std::greater(), &v1::Run::id);
      }
      Trim();
      if (std::ssize(runs_) == limit_) from_ = runs_.back().id();
    }
  }

  void Trim() { runs_.resize(std::min(std::ssize(runs_), limit_)); }

  Database& database_;
  const RunFilter& filter_;
  const int64_t limit_;
  std::string before_;
  std::string from_;
  int64_t mask_ = 0;
  std::vector<v1::Run> runs_;
};

}  // namespace

absl::StatusOr<std::vector<v1::Run>> ListRunHeaders(Database& database, const RunFilter& filter,
                                                    const std::string& before, int64_t limit) {
  return RunLister(database, filter, before, limit).List();
}

}  // namespace surefoot::server
