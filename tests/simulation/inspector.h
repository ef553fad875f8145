#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "server/store/database.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::simulation {

// Reads the store directly, and so can check what no client could: each commit as it is made.
class Inspector {
 public:
  explicit Inspector(server::Database& truth) : truth_(truth) {}

  // Returns the promises that the last commit broke.
  std::vector<std::string> CheckCommit();

  // The values that have ever changed.
  std::map<std::string, int64_t> StoredState(const std::string& instance);
  int64_t StoredUpdate(const std::string& instance);
  std::vector<v1::Run> StoredRuns(const std::string& instance);

 private:
  server::Database& truth_;
  std::map<std::string, std::string> dispatches_;  // Each instance's latest.
};

}  // namespace surefoot::simulation
