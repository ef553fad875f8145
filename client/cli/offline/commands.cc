#include "client/cli/offline/commands.h"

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
    default:
      return std::nullopt;
  }
}

}  // namespace surefoot::cli
