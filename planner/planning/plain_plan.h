// Plans for a role whose actions are all plain, and for a state that is taken as it stands.

#pragma once

#include <memory>

#include "absl/status/status.h"
#include "planner/compile/compiler.h"
#include "planner/planning/plan.h"
#include "planner/planning/query.h"

namespace surefoot::search {

// `plan` comes with its goals ranked, and is filled in. `used` stays null if compiling was
// interrupted. Of the query's memory it heeds only `suspended` and `undone`. The errors are those
// of Planner::MakePlan.
absl::Status PlanPlainly(const Compiler& compiler, const State& state, const PlanQuery& query,
                         Budget& budget, Plan& plan, std::shared_ptr<const CompiledRole>& used);

}  // namespace surefoot::search
