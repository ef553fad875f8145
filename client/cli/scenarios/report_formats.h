#pragma once

#include <string>

#include "client/cli/reports.pb.h"

namespace surefoot::cli {

// Shows a case on standard output: a line if it passed, and otherwise expected beside actual.
void PrintCase(const CaseReport& report);

// JUnit XML, with a suite for each file.
std::string ToJUnit(const TestReport& report);

}  // namespace surefoot::cli
