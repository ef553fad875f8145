#include "tests/simulation/simulation.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include "surefoot/v1/role_service.pb.h"
#include "tests/simulation/agent.h"
#include "tests/simulation/outsiders.h"
#include "tests/support/scratch_folder.h"

namespace surefoot::simulation {
namespace {

constexpr int kShops = 3;
constexpr absl::Duration kLease = absl::Seconds(2);
constexpr absl::Duration kStorm = absl::Seconds(20);
constexpr absl::Duration kTimeToRecover = absl::Seconds(60);

class Simulation {
 public:
  Simulation(uint64_t seed, const Plant& plant)
      : scheduler_(seed),
        shared_(seed % 4 != 0),
        store_(scheduler_, shared_, plant),
        replicas_(shared_ ? 2 : 1) {
    store_.after_commit = [this] {
      for (const std::string& promise : inspector_.CheckCommit()) errors_.Write("error ", promise);
    };
  }

  Outcome Run() {
    OpenShops();
    store_.flaky = true;
    const absl::Duration storm_end = scheduler_.now() + kStorm;
    while (scheduler_.now() < storm_end) {
      RunFor(scheduler_.UpTo(absl::Seconds(3)));
      Strike(replicas_[scheduler_.Below(std::ssize(replicas_))]);
    }
    store_.flaky = false;
    CloseShops();
    return CloseBooks();
  }

 private:
  // Returns whether `done` came true in time.
  bool RunUntil(absl::Duration limit, const std::function<bool()>& done) {
    for (const absl::Duration end = scheduler_.now() + limit; !done(); scheduler_.Tick()) {
      if (scheduler_.now() >= end) return false;
      for (std::unique_ptr<Replica>& replica : replicas_) RestartIfDue(replica);
    }
    return true;
  }

  void RunFor(absl::Duration time) {
    RunUntil(time, [] { return false; });
  }

  void RestartIfDue(std::unique_ptr<Replica>& replica) {
    if (replica && (replica->drained() || !replica->started())) replica.reset();
    if (replica || !scheduler_.OneIn(100)) return;
    const server::Options options = {.shutdown_grace = absl::Milliseconds(50),
                                     .measure_timeout = absl::Seconds(2),
                                     .lease = kLease,
                                     .cache_size = scheduler_.OneIn(4) ? 0 : size_t{1} << 20,
                                     .search_threads = 1};
    replica = std::make_unique<Replica>(scheduler_, store_, options);
  }

  void Strike(std::unique_ptr<Replica>& replica) {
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
        ++outcome_.crashes;
        return replica.reset();
    }
  }

  template <typename Response>
  void CallUntilDone(const std::string& method, const google::protobuf::Message& request) {
    for (bool succeeded = false; !succeeded;) {
      bool ended = false;
      network_.Call<Response>(network_.AnyReplica(), method, request, [&](const auto& response) {
        ended = true;
        succeeded = response.has_value();
      });
      RunUntil(absl::InfiniteDuration(), [&] { return ended; });
      if (!errors_.Entries().empty()) return;
    }
  }

  void OpenShops() {
    v1::PutRoleRequest put;
    put.mutable_source()->set_text(ShopRole(1));
    CallUntilDone<v1::PutRoleResponse>("PutRole", put);
    for (int i = 0; i < kShops; ++i) {
      const std::string name = absl::StrCat("shop-", i);
      const bool has_shelves = i == 0 && scheduler_.OneIn(2);
      shops_.emplace_back(new Shop{name, has_shelves, crash::Ledger(folder_ / name)});
      v1::CreateInstanceRequest create;
      create.set_name(name);
      create.set_role("Shop");
      for (int shelf = 0; has_shelves && shelf < kShelves; ++shelf) {
        (*create.mutable_objects())["shelf"].add_names(ShelfName(shelf));
      }
      CallUntilDone<v1::CreateInstanceResponse>("CreateInstance", create);
    }
    for (const std::unique_ptr<Shop>& shop : shops_) {
      agents_.emplace_back(network_, *shop);
      updaters_.emplace_back(network_, *shop);
      watchers_.emplace_back(network_, *shop, inspector_);
    }
    KeepChangingRole(network_, *shops_.front(), 2);
  }

  void CloseShops() {
    for (Agent& agent : agents_) agent.CalmDown();
    for (const std::unique_ptr<Shop>& shop : shops_) shop->closing = true;
    const auto at_rest = [&] {
      return std::ranges::all_of(shops_, [](const auto& shop) { return shop->busy_clients == 0; });
    };
    if (!RunUntil(kTimeToRecover, at_rest)) errors_.Write("error the work came to a halt");
    for (int i = 0; i < kShops; ++i) {
      const std::map<std::string, int64_t> stored = inspector_.StoredState(shops_[i]->name);
      const auto caught_up = [&] { return std::ranges::includes(watchers_[i].state(), stored); };
      if (!RunUntil(kTimeToRecover, caught_up)) errors_.Write("error a watch missed a change");
    }
  }

  Outcome CloseBooks() {
    crash::Audit(errors_.Entries(), {}, outcome_.findings);
    for (const std::unique_ptr<Shop>& shop : shops_) {
      crash::Audit(shop->ledger.Entries(), inspector_.StoredRuns(shop->name), outcome_.findings);
      absl::StrAppend(&outcome_.ledgers, "\n\n", shop->name,
                      testing::ReadFile(folder_ / shop->name));
    }
    outcome_.failed_commits = store_.failed_commits;
    outcome_.lost_races = store_.lost_races;
    return outcome_;
  }

  const testing::ScratchFolder folder_;
  crash::Ledger errors_{folder_ / "errors"};
  Scheduler scheduler_;
  const bool shared_;
  SimulatedStore store_;
  Inspector inspector_{store_.truth()};
  std::vector<std::unique_ptr<Replica>> replicas_;
  Network network_{scheduler_, replicas_, errors_};
  std::vector<std::unique_ptr<Shop>> shops_;
  std::deque<Agent> agents_;
  std::deque<Updater> updaters_;
  std::deque<Watcher> watchers_;
  Outcome outcome_;
};

}  // namespace

Outcome Simulate(uint64_t seed, const Plant& plant) { return Simulation(seed, plant).Run(); }

}  // namespace surefoot::simulation
