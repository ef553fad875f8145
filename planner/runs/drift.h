#pragma once

#include "planner/semantics/state.h"
#include "surefoot/v1/run.pb.h"

namespace surefoot {

// Lists in `out` where a body's `report` departs from `predicted`, in the order of the slots.
// `state` is as it was before the report.
void WriteDrift(const Changes& predicted, const Changes& report, const State& state,
                v1::StepResult& out);

}  // namespace surefoot
