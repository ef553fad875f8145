// The subcommands that act on a server.

#pragma once

#include "client/cli/exit.h"
#include "client/cli/remote/connection.h"

namespace surefoot::cli {

Outcome ApplyRoles(const Invocation& invocation, const Client& client);
Outcome ListRoles(const Invocation& invocation, const Client& client);
Outcome ShowRole(const Invocation& invocation, const Client& client);
Outcome DeleteRole(const Invocation& invocation, const Client& client);

Outcome CreateInstance(const Invocation& invocation, const Client& client);
Outcome ListInstances(const Invocation& invocation, const Client& client);
Outcome ShowInstance(const Invocation& invocation, const Client& client);
Outcome SetInstance(const Invocation& invocation, const Client& client);
Outcome PlanInstance(const Invocation& invocation, const Client& client);
Outcome DeleteInstance(const Invocation& invocation, const Client& client);
Outcome WaitForInstance(const Invocation& invocation, const Client& client);
Outcome RetryInstances(const Invocation& invocation, const Client& client);
Outcome WatchInstance(const Invocation& invocation, const Client& client);

Outcome ListRuns(const Invocation& invocation, const Client& client);
Outcome ShowRun(const Invocation& invocation, const Client& client);
Outcome CancelRun(const Invocation& invocation, const Client& client);
Outcome ResolveStep(const Invocation& invocation, const Client& client);

Outcome CheckHealth(const Invocation& invocation, const Client& client);

}  // namespace surefoot::cli
