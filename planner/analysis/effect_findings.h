#pragma once

#include "planner/roles/diagnostics.h"
#include "planner/roles/role.h"

namespace surefoot {

// Where what an action assigns, observes or waits for will not work as it seems to.
Diagnostics FindingsOnEffects(const Role& role);

}  // namespace surefoot
