#pragma once

#include "client/cli/exit.h"
#include "client/cli/invocation.h"

namespace surefoot::cli {

// `surefoot test --server`. The server may be in use: each role is stored under a name of its own,
// each case has its own instance, and all of them are deleted afterwards.
Outcome RunTestsOnServer(const Invocation& invocation);

}  // namespace surefoot::cli
