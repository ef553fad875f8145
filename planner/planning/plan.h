// A plan in numbers. planner/analysis turns it into names and reasons.

#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/limits.h"
#include "planner/semantics/state.h"

namespace surefoot {

enum class Verdict : uint8_t {
  kAlreadyHolds,
  kPlanned,
  kConflict,
  kUnreachable,
  kUnknown,
  kLimitReached,
};

// Whether a plan ends with the goal true.
inline bool IsKept(Verdict verdict) {
  return verdict == Verdict::kAlreadyHolds || verdict == Verdict::kPlanned;
}

struct PlannedStep {
  Call call;
  double cost = 0;
  int upkeep_for = -1;  // The goal that this step tops up, if it is upkeep.
  // What the plan supposes that it will find out, in the order of the slots.
  std::vector<Change> assumed;
};

struct GoalVerdict {
  int goal = 0;  // A position among the goals that were planned for.
  Verdict verdict = Verdict::kAlreadyHolds;
  bool holds_now = false;
  // For kLimitReached: what ended the search. If `yields_to_undecided`, it was the search for a
  // higher goal, and this one needs what that one depends on.
  Limit limit = Limit::kNone;
  bool yields_to_undecided = false;
  bool awaits_observing = false;    // For kLimitReached: no assumed value helped, but another may.
  std::vector<int> conflicts_with;  // For kConflict: higher goals, best ranked first.
  // For kConflict: what rules it out is the state that the steps for critical goals leave.
  bool after_critical = false;
  // For a goal that is not kept: external entries, a change to which may let a plan reach it; and
  // whether it depends on a call that is excluded or suspended.
  std::vector<Slot> waits_for;
  bool lacks_calls = false;
};

struct Plan {
  std::vector<PlannedStep> steps;
  std::vector<GoalVerdict> goals;  // Best ranked first.
  std::vector<Change> assumed;     // What it supposes of the query's awaited slots.
  double cost = 0;
  bool optimal = false;
  int64_t expanded = 0;
  int64_t effort = 0;
};

}  // namespace surefoot
