#include "client/cli/offline/commands.h"

#include "client/cli/scenarios/test_command.h"

namespace surefoot::cli {

std::optional<Outcome> RunOffline(const Invocation& invocation) {
  switch (invocation.command) {
    case Command::kCheck:
      return CheckFiles(invocation);
    case Command::kPlan:
      return PlanFiles(invocation);
    case Command::kGraph:
      return DrawGraph(invocation);
    case Command::kSchema:
      return PrintSchema(invocation);
    case Command::kTest:
      // SUREFOOT_SERVER may well name a production server, so it takes the flag to test there.
      if (!invocation.server.address.empty()) return std::nullopt;
      return RunTests(invocation, nullptr);
    default:
      return std::nullopt;
  }
}

}  // namespace surefoot::cli
