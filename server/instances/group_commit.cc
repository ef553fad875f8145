#include "server/instances/group_commit.h"

#include <algorithm>

#include "planner/base/assert.h"

namespace surefoot::server {
namespace {

// A commit takes every small write that waits, but only so many large ones that it stays short.
constexpr size_t kSmallCost = 32;
constexpr size_t kLargeCostInCommit = 1'000;

// A failed commit is repeated at once, and then after pauses that double, until this has passed.
constexpr absl::Duration kPatience = absl::Seconds(2);
constexpr absl::Duration kFirstPause = absl::Milliseconds(25);
constexpr absl::Duration kLongestPause = absl::Milliseconds(400);
// After one has failed for good, commits are not repeated for so long.
constexpr absl::Duration kKnownDown = absl::Seconds(5);

}  // namespace

void GroupCommit::Add(const InstanceWrite& write, Done done) {
  const bool has_parts = write.run && write.run->has_parts_to_send_ahead();
  if (!write.values.has_batches() && !has_parts) return Enqueue(write, std::move(done));
  // Its earlier batches are unpacked first, so that they cannot pile up faster than that is done.
  // If this or sending parts ahead fails, the write is as good without it.
  const auto prepare = [&write](Database& database) -> absl::StatusOr<Progress> {
    if (write.run && write.run->has_parts_to_send_ahead())
      return write.run->SendPartAhead(database);
    return write.values.has_batches() ? UnpackBatch(database, write.head->id) : Progress::kAll;
  };
  context_.store.RunInPortions(
      lane_, prepare,
      [this, &write, done = std::move(done)](const absl::Status& /*status*/) mutable {
        Enqueue(write, std::move(done));
      });
}

void GroupCommit::Enqueue(const InstanceWrite& write, Done done) {
  if (write.Cost() <= kSmallCost) {
    small_.push_back({&write, std::move(done)});
  } else {
    large_.push_back({&write, std::move(done)});
  }
  ScheduleIfDue();
}

// A task of its own, so that the commit has the writes of all the tasks before it.
void GroupCommit::ScheduleIfDue() {
  if (busy_ || (small_.empty() && large_.empty())) return;
  busy_ = true;
  context_.loop.Post([this] { Begin(); });
}

void GroupCommit::Begin() {
  SUREFOOT_ASSERT(group_.empty());
  group_.swap(small_);
  for (size_t cost = 0; cost < kLargeCostInCommit && !large_.empty(); large_.pop_front()) {
    cost += large_.front().write->Cost();
    group_.push_back(std::move(large_.front()));
  }
  writes_.clear();
  for (const Waiting& waiting : group_) writes_.push_back(waiting.write);
  id_ = CommitId{context_.ids.NewRandomNumber()};
  failures_ = 0;
  Attempt();
}

void GroupCommit::Attempt() {
  const CommitAttempt attempt = {
      .id = id_, .now = context_.runtime.Now(), .repeats = failures_ > 0};
  context_.store.Run(
      lane_,
      [this, attempt](Database& database) { return CommitWrites(database, writes_, attempt); },
      [this,
       start = context_.runtime.Uptime()](const absl::StatusOr<std::vector<WriteResult>>& results) {
        OnAttempt(results, context_.runtime.Uptime() - start);
      });
}

void GroupCommit::OnAttempt(const absl::StatusOr<std::vector<WriteResult>>& results,
                            absl::Duration time) {
  context_.observer.OnCommit(writes_.size(), time, results.status());
  // While the store is known to be down, callers hear so at once.
  const absl::Duration now = context_.runtime.Uptime();
  if (results.ok() || now < down_until_) return End(results);
  error_ = results.status();
  ++failures_;
  if (failures_ == 1) {
    first_failure_ = now;
    return Attempt();
  }
  if (now - first_failure_ >= kPatience) return End(results);
  const absl::Duration pause = std::min(kFirstPause * (1 << (failures_ - 2)), kLongestPause);
  context_.loop.After(pause, [this] { Attempt(); });
}

void GroupCommit::End(const absl::StatusOr<std::vector<WriteResult>>& results) {
  down_until_ = results.ok() ? -absl::InfiniteDuration() : context_.runtime.Uptime() + kKnownDown;
  unreported_failure_ |= !results.ok();
  for (size_t i = 0; i < group_.size(); ++i) {
    if (!results.ok()) {
      group_[i].done(results.status());
    } else if ((*results)[i] == WriteResult::kUnknown) {
      group_[i].done(error_);
    } else {
      group_[i].done((*results)[i] == WriteResult::kApplied);
    }
  }
  group_.clear();
  busy_ = false;
  ScheduleIfDue();
}

}  // namespace surefoot::server
