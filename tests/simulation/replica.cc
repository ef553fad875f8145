#include "tests/simulation/replica.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "server/services/janitor.h"

namespace surefoot::simulation {

class Replica::Workers final : public server::Executor {
 public:
  Workers(Replica& replica, int threads, size_t capacity) : capacity_(capacity) {
    // Tasks that several threads run side by side may end in any order.
    replica.AddStrand([this, threads, &scheduler = replica.scheduler_] {
      if (queue_.empty()) return false;
      const auto next = queue_.begin() + scheduler.Below(std::min<int>(threads, queue_.size()));
      absl::AnyInvocable<void()> task = std::move(*next);
      queue_.erase(next);
      task();
      return true;
    });
  }

  bool TrySubmit(absl::AnyInvocable<void()> task) override {
    if (queue_.size() >= capacity_) return false;
    queue_.push_back(std::move(task));
    return true;
  }
  size_t queued() const override { return queue_.size(); }
  bool idle() const override { return queue_.empty(); }

 private:
  const size_t capacity_;
  std::deque<absl::AnyInvocable<void()>> queue_;
};

Replica::Replica(Scheduler& scheduler, SimulatedStore& store, server::Options options,
                 absl::Duration skew)
    : scheduler_(scheduler),
      options_(std::move(options)),
      epoch_(absl::FromUnixSeconds(1'800'000'000) + scheduler.UpTo(skew)),
      store_(server::Store::Create(store.Connect(link_), loops_, loop_).value()),
      backend_(options_, *this, loop_, *store_, metrics_),
      routes_(MakeRoutes(backend_, health_)) {
  started_ = StartJanitor(backend_, health_).ok();
  for (server::EventLoop& loop : loops_.all()) AddStrand([&loop] { return loop.RunRound(); });
}

// It finishes its work in hand, to free that memory, but neither the store nor a client hears of
// it.
Replica::~Replica() {
  scheduler_.RemoveStrands(this);
  link_.cut_until = absl::InfiniteDuration();
  for (const std::weak_ptr<server::FakeRpc>& opened : opened_) {
    if (const std::shared_ptr<server::FakeRpc> rpc = opened.lock()) rpc->Cancel();
  }
  for (int waits = 0; waits < 2; ++waits) {
    while (std::ranges::any_of(strands_, [](const auto& step) { return step(); })) continue;
    time_since_crash_ += absl::Minutes(1);
  }
}

std::shared_ptr<server::FakeRpc> Replica::Open(const std::string& method) {
  const server::Route& route =
      *std::ranges::find(routes_, method, [](const auto& one) { return one.method->name(); });
  auto rpc = std::make_shared<server::FakeRpc>(*route.method, server::Scope::kAdmin);
  opened_.push_back(rpc);
  route.Serve(rpc);
  return rpc;
}

void Replica::Drain() {
  loop_.Post([this] { backend_.Drain([this] { drained_ = true; }); });
}

std::unique_ptr<server::Executor> Replica::StartWorkers(int threads, size_t capacity,
                                                        int /*niceness*/) {
  return std::make_unique<Workers>(*this, threads, capacity);
}

void Replica::AddStrand(std::function<bool()> step) {
  scheduler_.AddStrand(this, step);
  strands_.push_back(std::move(step));
}

}  // namespace surefoot::simulation
