// A shopkeeper on real streams. It resolves a doubt only when a Start is refused for one.

#pragma once

#include <cstdint>
#include <optional>

#include "surefoot/v1/instance_service.pb.h"
#include "tests/crash/site.h"

namespace surefoot::crash {

class Link;

// Starts one run of the instance after another, until the process is killed.
[[noreturn]] void WorkAsAgent(const Site& site, int instance, uint64_t seed);

// Gets the instance, and enters what it says of the variables that agents write.
std::optional<v1::Instance> Look(Link& link);

// Resolves the instance's blocking doubts from the ledger. None of its streams may still be open.
void ResolveDoubts(Link& link, const v1::Instance& instance);

}  // namespace surefoot::crash
