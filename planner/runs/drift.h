#pragma once

#include "planner/runs/dispatch.h"
#include "surefoot/v1/memory.pb.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot {

// Lists in `out` where a body's `report` departs from its prediction, in the order of the slots.
// `state` is as it was before the report.
void WriteDrift(const Dispatch& dispatch, const Changes& report, const State& state,
                v1::StepResult& out);

// Says so if the row's step is pending. What it has yet to show is then no drift.
void MarkPending(const v1::Attempt& attempt, v1::StepResult& row);

}  // namespace surefoot
