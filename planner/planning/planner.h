// The planner. docs/planning.md gives the rules that a plan follows, and docs/planner-internals.md
// a map of the code.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "planner/planning/plan.h"
#include "planner/planning/query.h"
#include "planner/semantics/state.h"

namespace surefoot {

namespace search {
class CompiledRole;
class Compiler;
}  // namespace search

// Plans for the states of one world. Thread-safe, and meant to be shared: what it compiles,
// it compiles once. Constructing one is cheap.
class Planner {
 public:
  explicit Planner(std::shared_ptr<const World> world);
  ~Planner();

  // Goals left unplanned are verdicts, not errors. The error is RESOURCE_EXHAUSTED, for a task
  // too large to compile, or INTERNAL, for a plan that failed its replay.
  absl::StatusOr<Plan> MakePlan(const State& state, const PlanQuery& query = {},
                                const SearchLimits& limits = {}) const {
    std::shared_ptr<const search::CompiledRole> used;
    return MakePlan(state, query, limits, used);
  }

  // The memory of what it has compiled and keeps. Planning changes it.
  size_t bytes() const;

  // These two are for planner/analysis. `used` stays null if compiling was interrupted.
  absl::StatusOr<Plan> MakePlan(const State& state, const PlanQuery& query,
                                const SearchLimits& limits,
                                std::shared_ptr<const search::CompiledRole>& used) const;
  const search::Compiler& compiler() const { return *compiler_; }

 private:
  std::unique_ptr<const search::Compiler> compiler_;
};

}  // namespace surefoot
