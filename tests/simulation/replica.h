#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/services/backend.h"
#include "server/services/health.h"
#include "server/services/routes.h"
#include "tests/server/fake_rpc.h"
#include "tests/simulation/scheduler.h"
#include "tests/simulation/simulated_store.h"

namespace surefoot::simulation {

// One process of the real server, without gRPC. Each of its loops and pools is a strand.
// Destroying it is a crash.
class Replica final : private server::Runtime {
 public:
  Replica(Scheduler& scheduler, SimulatedStore& store, server::Options options,
          absl::Duration skew);
  ~Replica() override;

  // False if it could not take its lease.
  bool started() const { return started_; }

  std::shared_ptr<server::FakeRpc> Open(const std::string& method);

  // As under SIGSTOP.
  void Pause(absl::Duration time) { scheduler_.Hold(this, time); }
  // As under SIGTERM.
  void Drain();
  bool drained() const { return drained_; }
  Link& link() { return link_; }

 private:
  class Workers;

  absl::Time Now() const override { return epoch_ + Uptime(); }
  absl::Duration Uptime() const override { return scheduler_.now() + time_since_crash_; }
  absl::Duration ThreadTime() const override { return {}; }
  uint64_t RandomSeed() override { return scheduler_.Bits(); }
  std::unique_ptr<server::Executor> StartWorkers(int threads, size_t capacity,
                                                 int niceness) override;

  void AddStrand(std::function<bool()> step);

  Scheduler& scheduler_;
  const server::Options options_;
  const absl::Time epoch_;  // No two replicas' clocks agree.
  absl::Duration time_since_crash_;
  Link link_;
  std::vector<std::function<bool()>> strands_;
  bool started_ = false;
  bool drained_ = false;

  prometheus::Registry registry_;
  server::Metrics metrics_{registry_};
  server::EventLoops loops_{*this};
  server::EventLoop& loop_ = loops_.Add(server::EventLoop::Round::kAllPosted);
  server::Health health_;
  std::unique_ptr<server::Store> store_;
  server::Backend backend_;
  const std::vector<server::Route> routes_;
  std::vector<std::weak_ptr<server::FakeRpc>> opened_;
};

}  // namespace surefoot::simulation
