// The part of CheckRole that reads derived facts.

#pragma once

#include "planner/expressions/spelling.h"
#include "planner/roles/diagnostics.h"
#include "planner/roles/role.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot {

// Adds them to the role's vocabulary, in the order of their declaration. `refused` has the names
// whose uses are not to be reported, and gains those of the facts that have mistakes.
void CheckDerived(const v1::Role& definition, Role& role, NameSet& refused, Speller& speller,
                  DiagnosticList& diagnostics);

}  // namespace surefoot
