// The subcommands that need neither a server nor gRPC.

#pragma once

#include <optional>

#include "client/cli/exit.h"
#include "client/cli/invocation.h"

namespace surefoot::cli {

// Gives nothing if the command is not one of these.
std::optional<Outcome> RunOffline(const Invocation& invocation);

Outcome CheckFiles(const Invocation& invocation);
Outcome PlanFiles(const Invocation& invocation);
Outcome DrawGraph(const Invocation& invocation);
Outcome PrintSchema(const Invocation& invocation);

}  // namespace surefoot::cli
