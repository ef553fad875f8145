// What instances remember beside their state: a row for each entry.

#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "planner/runs/memory.h"
#include "server/store/database.h"

namespace surefoot::server {

// Part of CommitWrites, which is the way to call it. `changes` are from Memory::ChangesSince.
void WriteMemory(Database& database, InstanceId instance, std::span<const Memory::Entry> changes);

absl::StatusOr<Memory> ReadMemory(Database& database, InstanceId instance);

}  // namespace surefoot::server
