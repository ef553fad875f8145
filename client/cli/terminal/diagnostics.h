#pragma once

#include <vector>

#include "surefoot/v1/role.pb.h"

namespace surefoot::cli {

// Shows each diagnostic on standard error as a compiler would: its place and message, the line
// with a caret, and the likely repair. The lines come from those of `sources` that they name.
void PrintDiagnostics(const std::vector<v1::Diagnostic>& diagnostics,
                      const std::vector<v1::Source>& sources);

}  // namespace surefoot::cli
