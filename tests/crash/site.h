#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace surefoot::crash {

inline constexpr int kAgents = 3;
inline constexpr int kInstancesPerAgent = 2;
inline constexpr int kInstances = kAgents * kInstancesPerAgent;
inline constexpr absl::Duration kLease = absl::Seconds(2);

inline std::string InstanceName(int instance) { return absl::StrCat("shop-", instance); }
inline int AgentOf(int instance) { return instance / kInstancesPerAgent; }

// Where the processes of one campaign find each other.
struct Site {
  // A socket file, since a killed server's port could go to a stranger.
  std::string Address(int replica) const { return absl::StrCat("unix:", folder, "/", replica); }
  std::string LedgerPath(int instance) const {
    return absl::StrCat(folder, "/", InstanceName(instance), ".ledger");
  }

  std::string folder;
  int replicas = 1;
};

}  // namespace surefoot::crash
