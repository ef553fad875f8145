// Whether a body that knew it should stop has done its work. Each report here is the body's own,
// and has yet to be applied to `state`.

#pragma once

#include "planner/runs/dispatch.h"
#include "surefoot/v1/stream.pb.h"

namespace surefoot {

// Some of what the body itself was to assign is not as predicted. An effect that may show later
// says nothing, so such a body is taken at its word, and is not run again.
bool ShowsWorkLeft(const Dispatch& dispatch, const Changes& report, const State& state);

// The result's outcome, unless its report shows that it stopped after all, or was done after all.
v1::Outcome OutcomeByReport(const v1::ActionResult& result, const Dispatch& dispatch,
                            const Changes& report, const State& state);

}  // namespace surefoot
