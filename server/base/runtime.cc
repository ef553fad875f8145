#include "server/base/runtime.h"

#include <ctime>

#include "absl/random/random.h"
#include "absl/time/clock.h"
#include "server/base/worker_pool.h"

namespace surefoot::server {
namespace {

absl::Duration ReadClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return absl::DurationFromTimespec(time);
}

}  // namespace

absl::Time SystemRuntime::Now() const { return absl::Now(); }

absl::Duration SystemRuntime::Uptime() const { return ReadClock(CLOCK_MONOTONIC); }

absl::Duration SystemRuntime::ThreadTime() const { return ReadClock(CLOCK_THREAD_CPUTIME_ID); }

uint64_t SystemRuntime::RandomSeed() { return absl::Uniform<uint64_t>(absl::BitGen()); }

std::unique_ptr<Executor> SystemRuntime::StartWorkers(int threads, size_t capacity, int niceness) {
  return std::make_unique<WorkerPool>(threads, capacity, niceness);
}

}  // namespace surefoot::server
