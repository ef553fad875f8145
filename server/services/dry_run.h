#pragma once

#include "server/instances/role_change.h"
#include "server/services/backend.h"
#include "server/services/rpc.h"

namespace surefoot::server {

// Answers a PutRole with what the replacement would do to the role's instances. It reads them in
// portions and with no lock, so it speaks of each as it was when it was read.
void AnswerDryRun(Backend& backend, RoleReplacement replacement, RpcPtr rpc);

}  // namespace surefoot::server
