#pragma once

#include "planner/roles/diagnostics.h"
#include "planner/roles/role.h"

namespace surefoot {

// Gives each action the invariants that read what it assigns.
void LinkInvariants(Role& role, DiagnosticList& diagnostics);

}  // namespace surefoot
