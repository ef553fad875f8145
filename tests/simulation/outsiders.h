// The clients of a shop other than its agent. Each goes on until the shop is closing.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "surefoot/v1/instance_service.pb.h"
#include "tests/simulation/inspector.h"
#include "tests/simulation/network.h"
#include "tests/simulation/shop.h"

namespace surefoot::simulation {

// Opens and closes the shop's guards, and sometimes adds or removes objects, restocks every shelf,
// cancels the run, or competes for the instance with a run of its own.
class Updater {
 public:
  Updater(Network& network, Shop& shop);

 private:
  void TakeTurn();
  void CheckStock(const v1::Instance& instance);
  void Update(const v1::Instance& instance);
  void ChangeSpareShelves(const v1::Instance& instance, v1::UpdateInstanceRequest& request);
  void Disturb(const std::string& run_id);

  Network& network_;
  Scheduler& scheduler_;
  Shop& shop_;
  int64_t update_ = 1;
};

// Follows the shop through one watch after another.
class Watcher {
 public:
  Watcher(Network& network, Shop& shop, Inspector& inspector);

  // What it believes the state to be. Empty between two watches.
  const std::map<std::string, int64_t>& state() const { return state_; }

 private:
  void Watch();
  void OnChange(const v1::WatchInstanceResponse& change);

  Network& network_;
  Shop& shop_;
  Inspector& inspector_;
  std::map<std::string, int64_t> state_;
  int64_t latest_update_ = 0;
};

// Puts a new version of the role every few seconds.
void KeepChangingRole(Network& network, const Shop& shop, int next_version);

}  // namespace surefoot::simulation
