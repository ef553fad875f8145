#pragma once

#include "client/cli/exit.h"
#include "client/cli/invocation.h"
#include "client/cli/scenarios/case_driver.h"

namespace surefoot::cli {

// Cases run on the simulated clock. Those that do not need it run on `server`, unless that is null.
Outcome RunTests(const Invocation& invocation, CaseDriver* server);

}  // namespace surefoot::cli
