#include "tests/simulation/cluster.h"

namespace surefoot::simulation {
namespace {

constexpr absl::Duration kLease = absl::Seconds(2);
constexpr absl::Duration kStorm = absl::Seconds(20);

}  // namespace

Cluster::Cluster(uint64_t seed, const Plant& plant, absl::Duration skew)
    : scheduler_(seed),
      shared_(seed % 4 != 0),
      store_(scheduler_, shared_, plant),
      replicas_(shared_ ? 2 : 1),
      skew_(skew) {}

bool Cluster::RunUntil(absl::Duration limit, const std::function<bool()>& done) {
  for (const absl::Duration end = scheduler_.now() + limit; !done(); scheduler_.Tick()) {
    if (scheduler_.now() >= end) return false;
    for (std::unique_ptr<Replica>& replica : replicas_) RestartIfDue(replica);
  }
  return true;
}

void Cluster::RunFor(absl::Duration time) {
  RunUntil(time, [] { return false; });
}

void Cluster::RunStorm() {
  store_.flaky = true;
  const absl::Duration end = scheduler_.now() + kStorm;
  while (scheduler_.now() < end) {
    RunFor(scheduler_.UpTo(absl::Seconds(3)));
    Strike(replicas_[scheduler_.Below(std::ssize(replicas_))]);
  }
  store_.flaky = false;
}

void Cluster::RestartIfDue(std::unique_ptr<Replica>& replica) {
  if (replica && (replica->drained() || !replica->started())) replica.reset();
  if (replica || !scheduler_.OneIn(100)) return;
  const server::Options options = {.shutdown_grace = absl::Milliseconds(50),
                                   .measure_timeout = absl::Seconds(2),
                                   .lease = kLease,
                                   .max_connection_age = absl::Seconds(12),
                                   .cache_size = scheduler_.OneIn(4) ? 0 : size_t{1} << 20,
                                   .search_threads = 1};
  replica = std::make_unique<Replica>(scheduler_, store_, options, skew_);
}

void Cluster::Strike(std::unique_ptr<Replica>& replica) {
  if (!replica) return;
  const absl::Duration time = scheduler_.UpTo(2 * kLease);
  switch (scheduler_.Below(6)) {
    case 0:
      return replica->Pause(time);
    case 1:
      replica->link().cut_until = scheduler_.now() + time;
      return;
    case 2:
      replica->link().disk_full_until = scheduler_.now() + time;
      return;
    case 3:
      return replica->Drain();
    default:
      ++crashes;
      return replica.reset();
  }
}

}  // namespace surefoot::simulation
