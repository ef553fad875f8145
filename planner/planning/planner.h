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
class PlainRoles;
class Reformulation;
}  // namespace search

// What a plan was found in, for planner/analysis.
struct PlanBasis {
  std::shared_ptr<const search::CompiledRole> compiled;  // Null if compiling was interrupted.
  std::shared_ptr<search::Reformulation> reformulation;  // Null if the request was plain as given.
};

// Plans for the states of one world. Thread-safe, and meant to be shared: what it compiles,
// it compiles once. Constructing one is cheap.
class Planner {
 public:
  explicit Planner(std::shared_ptr<const World> world);
  ~Planner();

  // The verdicts are on the ground goals, as GroundGoals numbers them. Goals left unplanned are
  // verdicts, not errors. The error is RESOURCE_EXHAUSTED, for a task too large to compile or
  // derived facts that take too much work, or INTERNAL, for a plan that failed its replay.
  absl::StatusOr<Plan> MakePlan(const State& state, const PlanQuery& query = {},
                                const SearchLimits& limits = {}) const {
    PlanBasis basis;
    return MakePlan(state, query, limits, basis);
  }

  // The memory of what it has compiled and keeps. Planning changes it.
  size_t bytes() const;

  // The rest is for planner/analysis.
  absl::StatusOr<Plan> MakePlan(const State& state, const PlanQuery& query,
                                const SearchLimits& limits, PlanBasis& basis) const;
  // Fills in `waits_for` in a plan for the same state and query, by planning once more as if every
  // external variable could be set at will. Requires ground goals.
  void FindWaits(const State& state, const PlanQuery& query, const SearchLimits& limits,
                 Plan& plan) const;
  const search::Compiler& compiler() const { return *compiler_; }

 private:
  class Reformulator;

  absl::StatusOr<Plan> MakeUnwatchedPlan(const State& state, const PlanQuery& query,
                                         const SearchLimits& limits, PlanBasis& basis) const;

  std::unique_ptr<const search::Compiler> compiler_;
  std::unique_ptr<const search::PlainRoles> plain_roles_;
  bool observes_;
  bool has_externals_;
};

}  // namespace surefoot
