#include "client/cli/offline/commands.h"
#include "client/cli/schemas/schemas.h"
#include "client/cli/terminal/console.h"

namespace surefoot::cli {

Outcome PrintSchema(const Invocation& invocation) {
  if (invocation.name == "role") Out().Document(kRoleSchema);
  if (invocation.name == "scenario") Out().Document(kScenarioSchema);
  if (invocation.name == "bindings") Out().Document(kBindingsSchema);
  return Exit::kFine;
}

}  // namespace surefoot::cli
