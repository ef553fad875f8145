#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/roles/state.h"
#include "planner/search/plan.h"

namespace surefoot {

enum class Strategy : uint8_t { kAuto, kOptimal, kFast, kBackwardChaining };

struct PlanQuery {
  Strategy strategy = Strategy::kAuto;
  int64_t effort = 0;                              // 0 means the strategy's default.
  std::shared_ptr<const std::vector<Goal>> goals;  // Null means the role's.
  std::vector<Call> excluded;                      // Calls that the plan must not use.
};

struct SearchLimits {
  size_t memory_bytes = size_t{512} << 20;
  // Asked every millisecond or so, with the states expanded so far. An answer other than kNone
  // ends the search. The planner has no clock: deadlines and cancellation come in here.
  std::function<Limit(int64_t expanded)> interrupt;
};

// Plans for the states of one world. Thread-safe, and meant to be shared: what it compiles,
// it compiles once. Constructing one is cheap.
class Planner {
 public:
  explicit Planner(std::shared_ptr<const World> world);
  ~Planner();

  // Goals left unplanned are verdicts, not errors. The error is RESOURCE_EXHAUSTED, for a task
  // too large to compile, or INTERNAL, for a plan that failed its replay.
  absl::StatusOr<Plan> MakePlan(const State& state, const PlanQuery& query = {},
                                const SearchLimits& limits = {}) const;
};

}  // namespace surefoot
