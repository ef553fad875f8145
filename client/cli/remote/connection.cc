#include "client/cli/remote/connection.h"

#include <sys/stat.h>

#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "planner/base/error.h"

namespace surefoot::cli {
namespace {

absl::StatusOr<Connection> StartPrivateServer(const ServerFlags& flags) {
  absl::StatusOr<std::unique_ptr<ScratchFolder>> folder = ScratchFolder::Create();
  SUREFOOT_TRY(folder.status());
  server::Options options;
  options.listen = "unix:" + (*folder)->PathOf("socket");
  // `think` changes the current folder.
  options.store =
      IsFileName(flags.store) ? std::filesystem::absolute(flags.store).string() : flags.store;
  // A new store is private to its user, as surefootd's is. What bodies create need not be.
  const mode_t usual_mask = umask(0077);
  absl::StatusOr<std::unique_ptr<server::Server>> server = server::Server::Start(options);
  umask(usual_mask);
  if (!server.ok()) {
    // A URL may have a password in it.
    return absl::FailedPreconditionError(
        absl::StrCat("cannot use ", IsFileName(flags.store) ? flags.store : "that store", ": ",
                     server.status().message()));
  }
  absl::StatusOr<Client> client = Client::Connect(
      {.address = (*server)->address(), .use_environment = false, .timeout = flags.timeout});
  SUREFOOT_TRY(client.status());
  return Connection{*std::move(folder), *std::move(server), *std::move(client)};
}

}  // namespace

bool IsFileName(const std::string& store) {
  return !store.empty() && store != ":memory:" && !absl::StrContains(store, "://");
}

absl::StatusOr<Connection> Connect(const ServerFlags& flags) {
  if (!flags.store.empty()) return StartPrivateServer(flags);
  absl::StatusOr<Client> client = Client::Connect({.address = flags.address,
                                                   .token = flags.token,
                                                   .tls_ca = flags.tls_ca,
                                                   .tls_cert = flags.tls_cert,
                                                   .tls_key = flags.tls_key,
                                                   .tls = flags.tls,
                                                   .timeout = flags.timeout});
  SUREFOOT_TRY(client.status());
  return Connection{.client = *std::move(client)};
}

}  // namespace surefoot::cli
