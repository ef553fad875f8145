#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/invocation.h"
#include "client/cli/remote/scratch_folder.h"
#include "server/server.h"
#include "surefoot/client.h"

namespace surefoot::cli {

using client::Client;

struct Connection {
  // With a store in place of a server: a private one, on a socket that other users cannot reach.
  std::unique_ptr<ScratchFolder> socket_folder;
  std::unique_ptr<server::Server> private_server;
  Client client;
};

bool IsFileName(const std::string& store);

absl::StatusOr<Connection> Connect(const ServerFlags& flags);

}  // namespace surefoot::cli
