#include "tests/simulation/outsiders.h"

#include <algorithm>
#include <set>

#include "surefoot/v1/planner_service.pb.h"
#include "surefoot/v1/role_service.pb.h"
#include "surefoot/v1/run_service.pb.h"

namespace surefoot::simulation {
namespace {

std::string StockName(int shelf) { return absl::StrCat("stock[", ShelfName(shelf), "]"); }

constexpr int kSpareShelves = 3;

bool HasShelf(const v1::Instance& instance, int shelf) {
  const auto shelves = instance.objects().find("shelf");
  return shelves != instance.objects().end() &&
         std::ranges::count(shelves->second.names(), ShelfName(shelf)) > 0;
}

}  // namespace

Updater::Updater(Network& network, Shop& shop)
    : network_(network), scheduler_(network.scheduler()), shop_(shop) {
  ++shop_.busy_clients;
  TakeTurn();
}

// Its calls are patient, since an update that was given up on could land after the next one.
void Updater::TakeTurn() {
  v1::GetInstanceRequest request;
  request.set_name(shop_.name);
  network_.Call<v1::GetInstanceResponse>(
      network_.AnyReplica(), "GetInstance", request, [this](const auto& got) {
        if (!got) return TakeTurn();
        const v1::Instance& instance = got->instance();
        const int64_t stored = instance.state().at("update").int_value();
        shop_.ledger.Write("read update=", stored);
        CheckStock(instance);
        if (shop_.closing && !crash::MakesStepsStale(stored)) {
          --shop_.busy_clients;
          return;
        }
        if (scheduler_.OneIn(12)) Disturb(instance.run_id());
        Update(instance);
      });
}

void Updater::CheckStock(const v1::Instance& instance) {
  if (instance.state().at("vintage").int_value() != 1) {
    shop_.ledger.Write("error a new version of the role changed the state");
  }
  if (!shop_.has_shelves) return;
  std::set<int64_t> counts;
  for (int shelf = 0; shelf < kShelves; ++shelf) {
    const auto found = instance.state().find(StockName(shelf));
    counts.insert(found == instance.state().end() ? 0 : found->second.int_value());
  }
  if (counts.size() > 1) shop_.ledger.Write("error a report was applied in part");
}

// A spare shelf's name comes back again and again.
void Updater::ChangeSpareShelves(const v1::Instance& instance, v1::UpdateInstanceRequest& request) {
  const int shelf = kShelves + static_cast<int>(update_ % kSpareShelves);
  if (HasShelf(instance, shelf)) return request.add_remove_objects(ShelfName(shelf));
  (*request.mutable_objects())["shelf"].add_names(ShelfName(shelf));
  if (scheduler_.OneIn(2)) (*request.mutable_state())[StockName(shelf)].set_int_value(update_);
}

void Updater::Update(const v1::Instance& instance) {
  v1::UpdateInstanceRequest request;
  request.set_name(shop_.name);
  (*request.mutable_state())["update"].set_int_value(++update_);
  if (scheduler_.OneIn(3)) ChangeSpareShelves(instance, request);
  if (shop_.has_shelves && scheduler_.OneIn(10)) {
    for (int shelf = 0; shelf < kShelves; ++shelf) {
      (*request.mutable_state())[StockName(shelf)].set_int_value(update_);
    }
  }
  network_.Call<v1::UpdateInstanceResponse>(
      network_.AnyReplica(), "UpdateInstance", request, [this](const auto& updated) {
        if (updated) shop_.ledger.Write("stored update=", update_);
        const int longest = crash::MakesStepsStale(update_) ? 100 : 400;
        scheduler_.After(scheduler_.UpTo(absl::Milliseconds(longest)), [this] { TakeTurn(); });
      });
}

void Updater::Disturb(const std::string& run_id) {
  const auto ignore = [](const auto&) {};
  if (!run_id.empty() && scheduler_.OneIn(2)) {
    v1::CancelRunRequest request;
    request.set_run_id(run_id);
    network_.Open(network_.AnyReplica(), "CancelRun", request, ignore, ignore);
    return;
  }
  v1::ThinkRequest request;
  v1::Start& start = *request.mutable_message()->mutable_start();
  start.set_instance(shop_.name);
  start.set_request_id(absl::StrCat("rival-", update_));
  start.mutable_steps();
  for (int rival = 0; rival < 2; ++rival) {
    network_.Open(network_.AnyReplica(), "Think", request, ignore, ignore);
  }
}

Watcher::Watcher(Network& network, Shop& shop, Inspector& inspector)
    : network_(network), shop_(shop), inspector_(inspector) {
  Watch();
}

void Watcher::Watch() {
  state_.clear();
  v1::WatchInstanceRequest request;
  request.set_name(shop_.name);
  network_.Open(
      network_.AnyReplica(), "WatchInstance", request,
      [this](const google::protobuf::Message& change) {
        OnChange(static_cast<const v1::WatchInstanceResponse&>(change));
      },
      [this](const std::string& /*reason*/) { Watch(); });
}

void Watcher::OnChange(const v1::WatchInstanceResponse& change) {
  if (change.objects().complete()) state_.clear();
  for (const std::string& shelf : change.objects().removed()) state_.erase("stock[" + shelf + "]");
  for (const auto& [name, value] : change.state()) state_[name] = value.int_value();
  const int64_t update = state_["update"];
  if (update < std::exchange(latest_update_, update)) shop_.ledger.Write("error a watch went back");
  if (update > inspector_.StoredUpdate(shop_.name)) {
    shop_.ledger.Write("error a watch showed what was not stored");
  }
}

void KeepChangingRole(Network& network, const Shop& shop, int next_version) {
  Scheduler& scheduler = network.scheduler();
  scheduler.After(scheduler.UpTo(absl::Seconds(6)), [&network, &shop, next_version] {
    if (shop.closing) return;
    v1::PutRoleRequest request;
    request.mutable_source()->set_text(ShopRole(next_version));
    network.Call<v1::PutRoleResponse>(network.AnyReplica(), "PutRole", request,
                                      [&network, &shop, next_version](const auto& /*stored*/) {
                                        KeepChangingRole(network, shop, next_version + 1);
                                      });
  });
}

}  // namespace surefoot::simulation
