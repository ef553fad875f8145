#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "planner/runs/itinerary.h"
#include "server/base/runtime.h"
#include "server/catalog/catalog.h"
#include "server/catalog/search_queue.h"
#include "server/options.h"
#include "server/telemetry/metrics.h"

namespace surefoot::server {

struct Search {
  std::shared_ptr<const RoleVersion> role;  // Null for one that the request brought.
  State state;
  PlanOrder order;
  // If not 0, the id of an instance whose objects come and go. Its model is of no use to another,
  // and takes the place of its last.
  int64_t sole_user = 0;
  // The memory that only this search keeps alive. 0 for a run, which has its state anyway.
  size_t held_bytes = 0;
  // When the order's time limit began to run, if that was before the search was submitted.
  absl::Time asked = absl::InfiniteFuture();
  std::function<bool()> unwanted;  // Asked on any thread. True ends the search.
  // Called once, on any thread. The error OVERLOADED means that a queue was full.
  absl::AnyInvocable<void(absl::StatusOr<Itinerary>)> done;
};

// The workers that plan, and that check what requests bring. Thread-safe.
//
// Nobody can tell a hard search from an easy one without trying, so every search gets a
// millisecond at once. One that needs more starts again among the hard searches, whose threads
// yield the processor to all others. Each lane waits only for its own kind:
//
//   light   checks of small inputs
//   heavy   checks of large inputs
//   quick   the first millisecond of a search
//   large   the same, where the state or the guards are so large that it may overrun that
//   hard    the rest of a search
class Searches {
 public:
  // Inputs up to this size are checked in the light lane.
  static constexpr size_t kLightInputBytes = 64 << 10;

  Searches(const Options& options, Runtime& runtime, Catalog& catalog, Metrics& metrics);
  // Waits for the work that it has taken on.
  ~Searches();

  void Submit(Search search);

  // Runs other work for the processor alone, in the lane that suits the size of its input.
  // The error is OVERLOADED.
  absl::Status Offload(size_t input_bytes, absl::AnyInvocable<void()> work);

  size_t queued() const;
  bool idle() const;

 private:
  struct Job;
  using JobPtr = std::shared_ptr<Job>;

  void StartFirstAttempt(const JobPtr& job);
  void AttemptBriefly(const JobPtr& job);
  void EnqueueHard(const JobPtr& job);
  void SearchHard(Job& job);
  void AnswerOverdue(absl::Time now);
  absl::StatusOr<Itinerary> Attempt(Job& job, const std::function<Limit(int64_t)>& interrupt);
  void Answer(Job& job, absl::StatusOr<Itinerary> itinerary, absl::Time start);

  const Options& options_;
  Runtime& runtime_;
  Catalog& catalog_;
  Metrics& metrics_;
  std::atomic<size_t> held_bytes_ = 0;
  SearchQueue<JobPtr> hard_queue_;
  std::mutex mutex_;
  bool stopping_ = false;  // The hard lane may no longer hand work back to the others.
  // They stop from the last to the first, as each feeds those before it.
  std::unique_ptr<Executor> hard_;
  std::unique_ptr<Executor> large_;
  std::unique_ptr<Executor> quick_;
  std::unique_ptr<Executor> heavy_;
  std::unique_ptr<Executor> light_;
};

}  // namespace surefoot::server
