#include "client/cli/think/agent_setup.h"

#include <csignal>
#include <filesystem>
#include <utility>

#include "client/cli/input/files.h"
#include "client/cli/remote/fetch.h"
#include "google/protobuf/util/message_differencer.h"

namespace surefoot::cli {
namespace {

absl::Status EnterFolderOf(const std::string& file) {
  std::error_code error;
  std::filesystem::current_path(PathBeside(file, "."), error);
  return error ? absl::InvalidArgumentError("cannot enter the folder of " + file)
               : absl::OkStatus();
}

// A role that the server has is not put, which takes less of a token's scope.
absl::Status StoreRoleIfNew(v1::Role role, bool update_role, const Client& client) {
  const absl::StatusOr<v1::StoredRole> stored = FetchRole(client, role.name());
  if (!absl::IsNotFound(stored.status())) SUREFOOT_TRY(stored.status());
  if (stored.ok() && google::protobuf::util::MessageDifferencer::Equals(stored->role(), role)) {
    return absl::OkStatus();
  }
  v1::PutRoleRequest request;
  *request.mutable_role() = std::move(role);
  request.set_refuse_earlier(!update_role);
  return client.Call<v1::PutRoleResponse>(request).status();
}

}  // namespace

absl::StatusOr<Bindings> LoadBindings(const Invocation& invocation) {
  if (invocation.files.size() != 1) {
    return absl::InvalidArgumentError(
        "give one bindings file, whose key `role` names the role file");
  }
  SUREFOOT_ASSIGN_OR_RETURN(const v1::Source source, ReadSource(invocation.files.front()));
  Reading reading;
  Bindings bindings = ReadBindingsFile(source, reading);
  SUREFOOT_TRY(RefuseMistakes(reading, invocation.json));
  return bindings;
}

absl::StatusOr<Connection> SetUpAgent(const Invocation& invocation, const Bindings& bindings) {
  SUREFOOT_ASSIGN_OR_RETURN(Connection connection, Connect(invocation.server));
  SUREFOOT_TRY(EnterFolderOf(invocation.files.front()));
  // A reader of our output that goes away must not leave a step in doubt.
  std::signal(SIGPIPE, SIG_IGN);
  SUREFOOT_TRY(
      StoreRoleIfNew(Split(bindings.loaded).role, invocation.update_role, connection.client));
  return connection;
}

}  // namespace surefoot::cli
