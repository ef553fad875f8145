#include "client/cli/remote/connection.h"

#include <sys/stat.h>

#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/remote/run_view.h"

namespace surefoot::cli {
namespace {

std::string AdviceOn(const absl::Status& error) {
  v1::ErrorInfo info = client::ErrorInfoOf(error).value_or(v1::ErrorInfo());
  auto& metadata = *info.mutable_metadata();
  switch (client::ReasonOf(error)) {
    case v1::ERROR_REASON_UNSPECIFIED:
      if (!absl::IsUnavailable(error)) return "";
      return "Is surefootd running there? One that uses TLS needs --tls or --tls-ca.\n"
             "Name another with --server or SUREFOOT_SERVER, or do without one: --store FILE.";
    case v1::ERROR_REASON_UNAUTHENTICATED:
      return "Give a token in SUREFOOT_TOKEN, or with --token.";
    case v1::ERROR_REASON_ROLE_NOT_FOUND:
      return "See `surefoot role list`, or store it with `surefoot role apply`.";
    case v1::ERROR_REASON_INSTANCE_NOT_FOUND:
      return "See `surefoot instance list`.";
    case v1::ERROR_REASON_ROLE_INCOMPATIBLE:
      return "To delete the values that have no place, use `surefoot role apply --discard-state`.";
    case v1::ERROR_REASON_RUN_IN_PROGRESS:
      return absl::StrCat("Wait for it, or end it: surefoot run cancel ", metadata["run_id"]);
    case v1::ERROR_REASON_STEP_IN_DOUBT:
      return "Find out what became of it, then, with the same --server or --store:\n" +
             ResolveAdvice(metadata["run_id"], metadata["step"]);
    default:
      return "";
  }
}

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
  SUREFOOT_TRY(server.status());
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

absl::Status WithAdvice(const absl::Status& error) {
  const std::string advice = AdviceOn(error);
  if (advice.empty()) return error;
  return {error.code(), absl::StrCat(error.message(), "\n", advice)};
}

absl::StatusOr<v1::StoredRole> FetchRole(const Client& client, const std::string& name,
                                         int64_t version) {
  v1::GetRoleRequest request;
  request.set_name(name);
  request.set_version(version);
  v1::GetRoleResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return std::move(*response.mutable_stored());
}

absl::StatusOr<v1::Instance> FetchInstance(const Client& client, const std::string& name) {
  v1::GetInstanceRequest request;
  request.set_name(name);
  v1::GetInstanceResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return std::move(*response.mutable_instance());
}

Exit Confirm(const Invocation& invocation, const google::protobuf::Message& response,
             const std::string& sentence) {
  if (invocation.json) {
    Out().Json(response);
  } else {
    Out().Line({sentence});
  }
  return Exit::kFine;
}

Exit PrintList(const Invocation& invocation, const google::protobuf::Message& response,
               const Table& table, const char* if_empty) {
  if (invocation.json) {
    Out().Json(response);
  } else if (table.empty()) {
    Err().Line({if_empty});
  } else {
    table.Print(Out());
  }
  return Exit::kFine;
}

}  // namespace surefoot::cli
