// Plays the real server to simulated clients, on one thread and a simulated clock, so that a seed
// gives the same execution every time.
//
// For a while, everything goes wrong: commits fail or lose their answers, and replicas are paused,
// cut off from the store, drained and crashed. Then all is calm, and every agent must get its work
// done. What the clients were told is held against the store by the crash suite's audit.

#pragma once

#include <cstdint>
#include <string>

#include "tests/crash/audit.h"
#include "tests/simulation/simulated_store.h"

namespace surefoot::simulation {

struct Outcome {
  crash::Findings findings;
  std::string ledgers;  // All that the clients did and heard.
  int crashes = 0;
  int failed_commits = 0;
  int lost_races = 0;
};

// Most seeds have two replicas. The others have one server, with its store to itself.
Outcome Simulate(uint64_t seed, const Plant& plant = {});

}  // namespace surefoot::simulation
