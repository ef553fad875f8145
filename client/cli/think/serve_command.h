#pragma once

#include "client/cli/exit.h"
#include "client/cli/invocation.h"

namespace surefoot::cli {

Outcome ServeRole(const Invocation& invocation);

}  // namespace surefoot::cli
