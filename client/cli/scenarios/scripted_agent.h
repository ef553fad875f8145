#pragma once

#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/scenarios/case_driver.h"
#include "surefoot/client.h"

namespace surefoot::cli {

// Runs a `think` or `handle` case on `instance`, with bodies that follow the case's scripts.
absl::StatusOr<RunRecord> RunScriptedAgent(const Case& test, const v1::Instance& instance,
                                           const client::Client& client, std::stop_token stop);

}  // namespace surefoot::cli
