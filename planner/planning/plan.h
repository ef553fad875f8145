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
  kInactive,
  kDeferred,
};

// Whether a plan ends with the goal true.
inline bool IsKept(Verdict verdict) {
  return verdict == Verdict::kAlreadyHolds || verdict == Verdict::kPlanned;
}

// Whether the search is concerned with the goal at all.
inline bool IsSought(Verdict verdict) {
  return verdict != Verdict::kUnknown && verdict != Verdict::kInactive &&
         verdict != Verdict::kDeferred;
}

// Whether the plan does without a goal that it would reach if it could.
inline bool IsMissed(Verdict verdict) {
  return !IsKept(verdict) && verdict != Verdict::kInactive && verdict != Verdict::kDeferred;
}

struct PlannedStep {
  Call call;
  double cost = 0;
  int upkeep_for = -1;  // The goal that this step tops up, if it is upkeep.
  // What the plan supposes that it will find out, in the order of the slots.
  std::vector<Change> assumed;
};

struct GoalVerdict {
  int goal = 0;  // A position among the ground goals that were planned for.
  Verdict verdict = Verdict::kAlreadyHolds;
  bool holds_now = false;  // It is active, and its condition is true.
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
  bool when_is_unknown = false;
  bool is_stand_in = false;  // See reformulation.h.
  double utility = 0;

  // Whether reaching it counts against a query's `max_goals`.
  bool takes_a_place() const { return !holds_now && !is_stand_in; }
  // Replaces the verdict, and drops the reasons for the last one.
  void Reset(Verdict next, Limit why = Limit::kNone) {
    *this = {.goal = goal,
             .verdict = next,
             .holds_now = holds_now,
             .limit = why,
             .when_is_unknown = when_is_unknown,
             .is_stand_in = is_stand_in,
             .utility = utility};
  }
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
