#pragma once

#include "planner/semantics/state.h"
#include "surefoot/v1/instance_service.pb.h"

namespace surefoot {

// Takes a PddlProblem's parts, and returns its instance. The goal moves there from `definition`,
// which leaves the role that all problems with the same metric share.
v1::CreateInstanceRequest TakePddlInstance(v1::Role& definition, const ObjectsByType& objects,
                                           const State& state);

}  // namespace surefoot
