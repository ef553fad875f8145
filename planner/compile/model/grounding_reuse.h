#pragma once

#include "planner/compile/grounding/grounding.h"
#include "planner/compile/model/model.h"

namespace surefoot::search {

// Whether the model's calls lead from `state` back to every fact that the grounding began with,
// if nothing is ever undone. Then a grounding made from `state` would have those calls too.
// False may also mean that it cannot tell.
//
// Requires that the model was built on the grounding, and has read `values` from `state`.
bool CanRestoreGroundedFacts(const Model& model, const Grounding& grounding, const State& state,
                             const Valuation& values);

}  // namespace surefoot::search
