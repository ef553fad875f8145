#pragma once

#include "client/cli/terminal/console.h"
#include "planner/semantics/messages.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot::cli {

bool IsReached(v1::Verdict verdict);
// Whether the goal is left alone on purpose.
bool IsPassedOver(v1::Verdict verdict);

// The verdict in its colour.
Span VerdictSpan(v1::Verdict verdict);

// Shows the steps as a table, then each goal's verdict. `state` is what is known of the values
// that the plan starts from.
void PrintPlan(const v1::Plan& plan, StateMap state);

bool ReachesEveryGoal(const v1::Plan& plan);

}  // namespace surefoot::cli
