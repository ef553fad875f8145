#pragma once

#include <functional>
#include <memory>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "planner/runs/itinerary.h"
#include "server/base/worker_pool.h"
#include "server/catalog/role_catalog.h"
#include "server/options.h"
#include "server/telemetry/metrics.h"

namespace surefoot::server {

struct Search {
  std::shared_ptr<const Model> model;
  State state;
  PlanOrder order;
  size_t state_bytes = 0;          // Roughly. 0 for a run, since runs are limited in number anyway.
  std::function<bool()> unwanted;  // Asked on a worker. True ends the search.
  // Called once, on any thread. The error OVERLOADED means that the queue was full.
  absl::AnyInvocable<void(absl::StatusOr<Itinerary>)> done;
};

// The workers that plan. Thread-safe.
//
// Nobody can tell a hard search from an easy one without trying, so every search gets a
// millisecond in the quick lane. One that needs more starts again in the slow lane, whose threads
// yield the processor to all others. Hard searches thus wait only for each other.
class Searches {
 public:
  Searches(const Options& options, Metrics& metrics);

  void Submit(Search search);

  // Runs other work for the processor alone, in the lane that suits the size of its input.
  absl::Status Offload(size_t input_bytes, absl::AnyInvocable<void()> work);

  size_t queued() const { return quick_.queued() + slow_.queued(); }
  bool idle() const { return quick_.idle() && slow_.idle(); }

 private:
  struct Job;
  enum class Lane : uint8_t { kQuick, kSlow };

  void Enqueue(const std::shared_ptr<Job>& job, Lane lane);
  void Attempt(const std::shared_ptr<Job>& job, Lane lane);

  const Options& options_;
  Metrics& metrics_;
  WorkerPool slow_;
  WorkerPool quick_;  // Last, so that it stops first: it feeds the other.
};

}  // namespace surefoot::server
