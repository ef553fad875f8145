// The parts of a run, as `run show` and `think` both show them.

#pragma once

#include <string>
#include <vector>

#include "client/cli/terminal/console.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot::cli {

// `heal, reload (cost 2)`.
std::string PlanOutline(const v1::Plan& plan);

Span StatusSpan(const v1::StepResult& step);

// The step's message and its drift, a line each.
std::vector<Span> StepRemarks(const v1::StepResult& step);

// `succeeded`, or the failure's name.
Span ResultSpan(const v1::RunResult& result);

// Shows how the run ended, and each goal.
void PrintRunResult(const v1::RunResult& result);

}  // namespace surefoot::cli
