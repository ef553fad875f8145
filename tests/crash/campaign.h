#pragma once

#include <cstdint>
#include <string>

#include "tests/crash/audit.h"

namespace surefoot::crash {

struct Settings {
  int kills = 1000;
  uint64_t seed = 1;
  std::string store;  // An empty database; by default, a new SQLite file.
  int replicas = 1;
  std::string restart_database;  // A shell command that returns once the database is back.
  std::string planted_fault;     // One that planted_faults.cc knows.
};

struct Outcome {
  Findings findings;
  int server_kills = 0;
  int agent_kills = 0;
  int shutdowns = 0;
  int pauses = 0;
  int database_restarts = 0;
  std::string evidence;  // If something went wrong unplanted, a folder with the ledgers.

  int kills() const { return server_kills + agent_kills; }
};

// Sets servers, agents and updaters to work, strikes at them, and audits what is left. The seed
// picks each victim and moment; the scheduler still has its say.
Outcome RunCampaign(const Settings& settings);

}  // namespace surefoot::crash
