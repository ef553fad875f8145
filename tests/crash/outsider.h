// What the suite itself asks of the servers, beside the agents.

#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "surefoot/v1/run.pb.h"
#include "tests/crash/site.h"

namespace surefoot::crash {

// Stores the role and its instances. Returns whether that worked.
bool OpenShops(const Site& site);

// Updates the instance again and again, through any replica, and now and then cancels its run.
void Meddle(const std::stop_token& stop, const Site& site, int instance, uint64_t seed);

// Whether the replica gets to write to every instance before long.
bool CanWriteAll(const Site& site, int replica, int64_t probe);

// Once the instance's agent and updater are gone: waits for its run to end, resolves its doubts,
// enters its state in the ledger and returns all its runs. Nothing if it never comes to rest.
std::optional<std::vector<v1::Run>> CloseBooks(const Site& site, int instance);

}  // namespace surefoot::crash
