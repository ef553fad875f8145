// `surefoot-grpc`: the whole of `surefoot`, linked with gRPC and the server. See main.cc.

#include <filesystem>
#include <map>
#include <string>

#include "client/cli/command_line/command_line.h"
#include "client/cli/input/situation.h"
#include "client/cli/offline/commands.h"
#include "client/cli/remote/advice.h"
#include "client/cli/remote/commands.h"
#include "client/cli/scenarios/server_driver.h"
#include "client/cli/think/serve_command.h"
#include "client/cli/think/think_command.h"
#include "planner/base/error.h"

namespace surefoot::cli {
namespace {

Outcome RunAgainstServer(const Invocation& invocation) {
  const std::map<Command, Outcome (*)(const Invocation&, const Client&)> commands = {
      {Command::kHealth, CheckHealth},
      {Command::kRoleApply, ApplyRoles},
      {Command::kRoleList, ListRoles},
      {Command::kRoleShow, ShowRole},
      {Command::kRoleDelete, DeleteRole},
      {Command::kInstanceCreate, CreateInstance},
      {Command::kInstanceList, ListInstances},
      {Command::kInstanceShow, ShowInstance},
      {Command::kInstanceSet, SetInstance},
      {Command::kInstanceWatch, WatchInstance},
      {Command::kInstancePlan, PlanInstance},
      {Command::kInstanceDelete, DeleteInstance},
      {Command::kInstanceWait, WaitForInstance},
      {Command::kInstanceRetry, RetryInstances},
      {Command::kRunList, ListRuns},
      {Command::kRunShow, ShowRun},
      {Command::kRunCancel, CancelRun},
      {Command::kRunResolve, ResolveStep},
  };
  // Only applying a role makes sense in a new store, so otherwise its name was mistyped.
  const std::string& store = invocation.server.store;
  if (std::error_code error; invocation.command != Command::kRoleApply && IsFileName(store) &&
                             !std::filesystem::exists(store, error)) {
    return absl::NotFoundError("there is no store at " + store);
  }
  const absl::StatusOr<Connection> connection = Connect(invocation.server);
  SUREFOOT_TRY(connection.status());
  return commands.at(invocation.command)(invocation, connection->client);
}

Outcome RunAnyCommand(const Invocation& invocation) {
  if (std::optional<Outcome> outcome = RunOffline(invocation)) return *outcome;
  for (const std::string* text :
       {&invocation.name, &invocation.role, &invocation.etag, &invocation.message}) {
    SUREFOOT_TRY(RequireUtf8(*text));
  }
  if (invocation.command == Command::kTest) return RunTestsOnServer(invocation);
  if (invocation.command == Command::kThink) return Think(invocation);
  if (invocation.command == Command::kServe) return ServeRole(invocation);
  return RunAgainstServer(invocation);
}

}  // namespace
}  // namespace surefoot::cli

int main(int argc, char** argv) {
  namespace cli = surefoot::cli;
  const auto parsed = cli::ParseCommandLine(argc, argv);
  if (const auto* exit = std::get_if<cli::Exit>(&parsed)) return cli::Conclude(*exit);
  const cli::Outcome outcome = cli::RunAnyCommand(std::get<cli::Invocation>(parsed));
  return cli::Conclude(outcome.ok() ? outcome : cli::WithAdvice(outcome.status()));
}
