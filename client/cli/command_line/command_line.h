#pragma once

#include <variant>

#include "client/cli/exit.h"
#include "client/cli/invocation.h"

namespace surefoot::cli {

// What to do; or how to exit, when help, the version or a mistake has been shown.
std::variant<Invocation, Exit> ParseCommandLine(int argc, const char* const* argv);

}  // namespace surefoot::cli
