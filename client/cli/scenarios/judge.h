// Compares what a case led to with what it expects.

#pragma once

#include "client/cli/reports.pb.h"
#include "client/cli/scenarios/case_driver.h"

namespace surefoot::cli {

// Each adds the mismatches to `report` and, if there are any, details that may explain them.
void JudgePlan(const Case& test, const v1::Plan& plan, CaseReport& report);
void JudgeRun(const Case& test, const RunRecord& run, CaseReport& report);

}  // namespace surefoot::cli
