#pragma once

#include <memory>

#include "server/runs/channel.h"
#include "server/services/rpc.h"

namespace surefoot::server {

// The channel of a run that has a whole call of Think or ExecuteViaHandle to itself.
std::shared_ptr<RunChannel> MakeRunStream(RpcPtr rpc);

}  // namespace surefoot::server
