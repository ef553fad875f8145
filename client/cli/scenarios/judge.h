// Compares what a case led to with what it expects.

#pragma once

#include <vector>

#include "client/cli/reports.pb.h"
#include "client/cli/scenarios/scenario.h"

namespace surefoot::cli {

struct RunRecord {
  std::vector<v1::StepResult> rows;  // As they were streamed, so a refused step is among them.
  v1::RunResult result;
};

// Each adds the mismatches to `report` and, if there are any, details that may explain them.
void JudgePlan(const Case& test, const v1::Plan& plan, CaseReport& report);
void JudgeRun(const Case& test, const RunRecord& run, CaseReport& report);

}  // namespace surefoot::cli
