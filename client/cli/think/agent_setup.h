// What `think` and `serve` both do before their first run.

#pragma once

#include "client/cli/invocation.h"
#include "client/cli/remote/connection.h"
#include "client/cli/think/bindings.h"

namespace surefoot::cli {

absl::StatusOr<Bindings> LoadBindings(const Invocation& invocation);

// Connects, enters the folder of the bindings file, and stores the role.
absl::StatusOr<Connection> SetUpAgent(const Invocation& invocation, const Bindings& bindings);

}  // namespace surefoot::cli
