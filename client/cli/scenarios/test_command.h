#pragma once

#include "client/cli/exit.h"
#include "client/cli/invocation.h"

namespace surefoot::cli {

Outcome RunTests(const Invocation& invocation);

}  // namespace surefoot::cli
