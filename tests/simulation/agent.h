#pragma once

#include <memory>
#include <vector>

#include "tests/crash/shopkeeper.h"
#include "tests/simulation/network.h"
#include "tests/simulation/shop.h"

namespace surefoot::simulation {

// Starts one run of its shop after another. Now and then it freezes, or loses its stream.
class Agent {
 public:
  Agent(Network& network, Shop& shop);

  // From now on it is quick and patient. Once the shop is closing, it stops after a run that has
  // done all that it set out to, so that it never stops if the servers make no progress.
  void CalmDown() { calm_ = true; }

 private:
  void TakeTurn();
  void Run(const v1::Instance& instance);
  void OnMessage(const v1::ServiceMessage& message);
  void Resolve(std::vector<v1::ResolveStepRequest> requests);

  Network& network_;
  Scheduler& scheduler_;
  Shop& shop_;
  crash::Shopkeeper shopkeeper_;
  bool calm_ = false;
  Target target_;
  std::shared_ptr<server::FakeRpc> stream_;
  bool replay_ = false;
  bool succeeded_ = false;
};

}  // namespace surefoot::simulation
