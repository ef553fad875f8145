#include "server/catalog/searches.h"

#include <algorithm>
#include <optional>
#include <thread>
#include <utility>

#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/roles/work.h"

namespace surefoot::server {
namespace {

constexpr absl::Duration kQuickAllowance = absl::Milliseconds(1);
constexpr int kHardNiceness = 15;
constexpr int kHeavyNiceness = 10;
// What all waiting searches may keep alive. A small one always finds room.
constexpr size_t kMostHeldBytes = size_t{128} << 20;
constexpr size_t kSmallHeldBytes = 8 << 10;

int HardThreads(const Options& options) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  return options.search_threads > 0 ? options.search_threads : std::clamp(cores, 1, 8);
}

absl::Status QueueFull() {
  return Error(v1::ERROR_REASON_OVERLOADED, "too many searches are waiting; retry later");
}

// A search looks at the clock neither within one evaluation nor while it reads its state.
bool MayOverrunItsAllowance(const Search& search) {
  constexpr double kLightWork = 200'000;
  constexpr size_t kLightSize = 20'000;
  const World& world = search.state.world();
  const auto& goals = search.order.query.goals;
  return search.state.size() + world.role().actions.size() > kLightSize ||
         world.evaluation_work() > kLightWork ||
         (goals != nullptr && WorkOf(*goals, world.objects()) > kLightWork);
}

}  // namespace

struct Searches::Job {
  Job(Search&& wanted, absl::Time deadline, std::atomic<size_t>& all_held)
      : search(std::move(wanted)), deadline(deadline), all_held(all_held) {
    all_held += search.held_bytes;
  }
  ~Job() { all_held -= search.held_bytes; }

  Search search;
  absl::Time deadline;  // The request's own.
  std::atomic<size_t>& all_held;
};

Searches::Searches(const Options& options, Runtime& runtime, Catalog& catalog, Metrics& metrics)
    : options_(options),
      runtime_(runtime),
      catalog_(catalog),
      metrics_(metrics),
      hard_queue_(HardThreads(options), options.max_queued_searches) {
  const int threads = HardThreads(options);
  hard_ = runtime.StartWorkers(threads, threads, kHardNiceness);
  large_ = runtime.StartWorkers(1, options.max_runs, kHeavyNiceness);
  quick_ = runtime.StartWorkers(std::max(1, threads / 2), options.max_runs, 0);
  heavy_ = runtime.StartWorkers(1, options.max_runs, kHeavyNiceness);
  light_ = runtime.StartWorkers(std::max(1, threads / 2), options.max_runs, 0);
}

Searches::~Searches() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
}

void Searches::Submit(Search search) {
  if (search.held_bytes > kSmallHeldBytes && held_bytes_ > kMostHeldBytes) {
    return search.done(QueueFull());
  }
  const std::optional<absl::Duration> limit = search.order.time_limit;
  const absl::Time deadline =
      limit ? std::min(search.asked, runtime_.Now()) + *limit : absl::InfiniteFuture();
  StartFirstAttempt(std::make_shared<Job>(std::move(search), deadline, held_bytes_));
}

absl::Status Searches::Offload(size_t input_bytes, absl::AnyInvocable<void()> work) {
  Executor& lane = input_bytes <= kLightInputBytes ? *light_ : *heavy_;
  return lane.TrySubmit(std::move(work)) ? absl::OkStatus() : QueueFull();
}

size_t Searches::queued() const {
  return light_->queued() + heavy_->queued() + quick_->queued() + large_->queued() +
         hard_queue_.size();
}

bool Searches::idle() const {
  return light_->idle() && heavy_->idle() && quick_->idle() && large_->idle() && hard_->idle();
}

void Searches::StartFirstAttempt(const JobPtr& job) {
  Executor& lane = MayOverrunItsAllowance(job->search) ? *large_ : *quick_;
  if (!lane.TrySubmit([this, job] { AttemptBriefly(job); })) job->search.done(QueueFull());
}

void Searches::AttemptBriefly(const JobPtr& job) {
  if (job->search.unwanted()) return job->search.done(absl::CancelledError());
  const absl::Time start = runtime_.Now();
  std::optional<absl::Duration> allowance_end;  // Most searches end before they ask.
  bool too_hard = false;
  const auto interrupt = [&](int64_t /*expanded*/) {
    if (job->search.unwanted()) return Limit::kCancelled;
    if (!allowance_end) allowance_end = runtime_.ThreadTime() + kQuickAllowance;
    if (runtime_.ThreadTime() < *allowance_end) return Limit::kNone;
    too_hard = too_hard || runtime_.Now() < job->deadline;
    return too_hard ? Limit::kCancelled : Limit::kTime;
  };
  absl::StatusOr<Itinerary> itinerary = Attempt(*job, std::ref(interrupt));
  if (too_hard) return EnqueueHard(job);
  Answer(*job, std::move(itinerary), start);
}

void Searches::EnqueueHard(const JobPtr& job) {
  using Admission = SearchQueue<JobPtr>::Admission;
  const auto unwanted = [](const JobPtr& waiting) { return waiting->search.unwanted(); };
  for (const JobPtr& gone : hard_queue_.TakeIf(unwanted)) gone->search.done(absl::CancelledError());
  const Admission admission = hard_queue_.Push(job);
  if (admission == Admission::kFull) return job->search.done(QueueFull());
  if (admission == Admission::kWaiting) return;
  hard_->TrySubmit([this] {
    while (const std::optional<JobPtr> next = hard_queue_.Pop()) SearchHard(**next);
  });
}

void Searches::SearchHard(Job& job) {
  if (job.search.unwanted()) return job.search.done(absl::CancelledError());
  const absl::Time start = runtime_.Now();
  const absl::Time deadline = std::min(job.deadline, start + options_.max_search_time);
  const auto interrupt = [&](int64_t /*expanded*/) {
    if (job.search.unwanted()) return Limit::kCancelled;
    const absl::Time now = runtime_.Now();
    if (hard_queue_.MayHaveOverdue(now)) AnswerOverdue(now);
    return now >= deadline ? Limit::kTime : Limit::kNone;
  };
  Answer(job, Attempt(job, std::ref(interrupt)), start);
}

// A search waits only while others run, and those look at the clock all the time. So it is they
// that notice when its time is up, and no timer is needed. It is answered with what one more brief
// attempt finds.
void Searches::AnswerOverdue(absl::Time now) {
  const auto overdue = [now](const JobPtr& waiting) { return now >= waiting->deadline; };
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  for (const JobPtr& job : hard_queue_.TakeIf(overdue)) StartFirstAttempt(job);
}

absl::StatusOr<Itinerary> Searches::Attempt(Job& job,
                                            const std::function<Limit(int64_t)>& interrupt) {
  Search& search = job.search;
  const std::shared_ptr<SharedModel> model =
      catalog_.ModelFor(search.role, search.state.shared_world(), search.sole_user);
  search.state.MoveTo(model->world);
  absl::StatusOr<Itinerary> itinerary =
      MakeItinerary(model->planner, search.state, search.order,
                    {.memory_bytes = options_.search_memory, .interrupt = interrupt});
  catalog_.Recount(model);
  return itinerary;
}

void Searches::Answer(Job& job, absl::StatusOr<Itinerary> itinerary, absl::Time start) {
  Search& search = job.search;
  if (itinerary.ok() && !search.order.steps) {
    const absl::Duration time = runtime_.Now() - start;
    WriteDuration(time, *itinerary->plan.mutable_stats()->mutable_search_time());
    metrics_.CountPlan(search.order.query.strategy, itinerary->plan, time);
  }
  search.done(std::move(itinerary));
}

}  // namespace surefoot::server
