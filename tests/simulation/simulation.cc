#include "tests/simulation/simulation.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include "surefoot/v1/role_service.pb.h"
#include "tests/simulation/agent.h"
#include "tests/simulation/cluster.h"
#include "tests/simulation/outsiders.h"

namespace surefoot::simulation {
namespace {

constexpr int kShops = 3;
constexpr absl::Duration kTimeToRecover = absl::Seconds(60);

class Simulation : private Cluster {
 public:
  Simulation(uint64_t seed, const Plant& plant) : Cluster(seed, plant, /*skew=*/absl::Seconds(10)) {
    store_.after_commit = [this] {
      for (const std::string& promise : inspector_.CheckCommit()) errors_.Write("error ", promise);
    };
  }

  Outcome Run() {
    OpenShops();
    RunStorm();
    CloseShops();
    return CloseBooks();
  }

 private:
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
      // It also fails if only one of the two has kept the stock of a removed shelf.
      const auto caught_up = [&] {
        const auto is_stale = [&](const auto& entry) {
          return entry.first.starts_with("stock") && entry.second != 0 &&
                 !stored.contains(entry.first);
        };
        const std::map<std::string, int64_t>& watched = watchers_[i].state();
        return std::ranges::includes(watched, stored) && std::ranges::none_of(watched, is_stale);
      };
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
    outcome_.crashes = crashes;
    outcome_.failed_commits = store_.failed_commits;
    outcome_.lost_races = store_.lost_races;
    return outcome_;
  }

  Inspector inspector_{store_.truth()};
  std::vector<std::unique_ptr<Shop>> shops_;
  std::deque<Agent> agents_;
  std::deque<Updater> updaters_;
  std::deque<Watcher> watchers_;
  Outcome outcome_;
};

}  // namespace

Outcome Simulate(uint64_t seed, const Plant& plant) { return Simulation(seed, plant).Run(); }

}  // namespace surefoot::simulation
