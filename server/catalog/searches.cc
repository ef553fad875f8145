#include "server/catalog/searches.h"

#include <algorithm>
#include <ctime>
#include <optional>
#include <thread>
#include <utility>

#include "absl/time/clock.h"
#include "planner/base/error.h"
#include "planner/base/times.h"

namespace surefoot::server {
namespace {

constexpr absl::Duration kQuickAllowance = absl::Milliseconds(1);
constexpr size_t kQuickInputBytes = 16 << 10;
// Each queued search holds a copy of its state, so those with larger ones get a shorter queue.
constexpr size_t kSmallStateBytes = 32 << 10;
constexpr int kSlowNiceness = 15;

int SlowThreads(const Options& options) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  return options.search_threads > 0 ? options.search_threads : std::clamp(cores, 1, 8);
}

// Unlike the time of day, it stands still while the machine is busy with something else.
absl::Duration ThreadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return absl::DurationFromTimespec(time);
}

absl::Status QueueFull() {
  return Error(v1::ERROR_REASON_OVERLOADED, "too many searches are waiting; retry later");
}

}  // namespace

struct Searches::Job {
  Search search;
  absl::Time deadline;  // The request's own.
};

Searches::Searches(const Options& options, Metrics& metrics)
    : options_(options),
      metrics_(metrics),
      slow_(SlowThreads(options), options.max_queued_searches, kSlowNiceness),
      quick_(std::max(1, SlowThreads(options) / 2), options.max_runs, 0) {}

void Searches::Submit(Search search) {
  const std::optional<absl::Duration> limit = search.order.time_limit;
  const absl::Time deadline = limit ? absl::Now() + *limit : absl::InfiniteFuture();
  const bool crowded = search.state_bytes > kSmallStateBytes &&
                       std::cmp_greater(quick_.queued(), options_.max_queued_searches);
  if (crowded) return search.done(QueueFull());
  Enqueue(std::make_shared<Job>(Job{std::move(search), deadline}), Lane::kQuick);
}

absl::Status Searches::Offload(size_t input_bytes, absl::AnyInvocable<void()> work) {
  WorkerPool& pool = input_bytes <= kQuickInputBytes ? quick_ : slow_;
  return pool.TrySubmit(std::move(work)) ? absl::OkStatus() : QueueFull();
}

void Searches::Enqueue(const std::shared_ptr<Job>& job, Lane lane) {
  WorkerPool& pool = lane == Lane::kQuick ? quick_ : slow_;
  if (!pool.TrySubmit([this, job, lane] { Attempt(job, lane); })) job->search.done(QueueFull());
}

void Searches::Attempt(const std::shared_ptr<Job>& job, Lane lane) {
  Search& search = job->search;
  if (search.unwanted()) return search.done(absl::CancelledError());
  const absl::Time start = absl::Now();
  const absl::Time deadline = std::min(job->deadline, start + options_.max_search_time);
  std::optional<absl::Duration> allowance_end;  // Most searches end before they ask.
  bool too_hard = false;
  const auto interrupt = [&](int64_t /*expanded*/) {
    if (search.unwanted()) return Limit::kCancelled;
    if (absl::Now() >= deadline) return Limit::kTime;
    if (lane == Lane::kSlow) return Limit::kNone;
    if (!allowance_end) allowance_end = ThreadTime() + kQuickAllowance;
    too_hard = ThreadTime() >= *allowance_end;
    return too_hard ? Limit::kCancelled : Limit::kNone;
  };
  absl::StatusOr<Itinerary> itinerary =
      MakeItinerary(search.model->planner, search.state, search.order,
                    {.memory_bytes = options_.search_memory, .interrupt = std::ref(interrupt)});
  if (too_hard) return Enqueue(job, Lane::kSlow);

  if (itinerary.ok() && !search.order.steps) {
    const absl::Duration time = absl::Now() - start;
    WriteDuration(time, *itinerary->plan.mutable_stats()->mutable_search_time());
    metrics_.CountPlan(search.order.query.strategy, itinerary->plan, time);
  }
  search.done(std::move(itinerary));
}

}  // namespace surefoot::server
