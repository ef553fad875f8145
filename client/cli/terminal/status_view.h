// An instance's status and memory, for people.

#pragma once

#include <string>
#include <vector>

#include "client/cli/terminal/console.h"
#include "surefoot/v1/instance_service.pb.h"

namespace surefoot::cli {

Span StatusSpan(const v1::InstanceStatus& status);

// What it remembers of misses, pauses, unconfirmed effects and suspensions: a line for each.
std::vector<std::string> MemoryLines(const v1::Instance& instance);

}  // namespace surefoot::cli
