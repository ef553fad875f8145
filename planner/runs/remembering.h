// What steps, reports, plans and operators do with an instance's memory as a whole. The kinds of
// entry have their own rules in attempts.h, commitments.h, effects.h, misses.h, suspensions.h and
// undone.h. The goals here are as they were declared.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "planner/planning/query.h"
#include "planner/runs/dispatch.h"
#include "planner/runs/memory.h"

namespace surefoot {

inline constexpr size_t kMaxMemoryEntries = 20'000;
inline constexpr size_t kMaxMemoryBytes = 16 << 20;

// Fills in what is expected of a call that is dispatched in `state`, but for its record, its key's
// history and the goals that it undoes.
void Expect(const Call& call, Changes predicted, const State& state, Dispatch& dispatch);

// A successful body's report, with what the step forgets made unknown.
Changes WithForgotten(const Dispatch& dispatch, Changes report);

// For a body that succeeded, and whose report took `prior` to `state`. Returns whether all its
// effects are confirmed.
bool RememberExecution(const Dispatch& dispatch, const State& prior, const State& state,
                       absl::Time now, Memory& memory);

// Drops what `state` has settled. It must follow every change of state. Returns whether that
// confirmed a step.
bool Reconcile(const State& state, std::span<const Goal> goals, Memory& memory);

// Drops what today's version of the role, or these goals, have no place for. Keys stay.
void ForgetWhatIsGone(const World& world, std::span<const Goal> goals, Memory& memory);

// Makes room for a step with a new key, if need be by forgetting counts of misses, and keys that
// have not been used for a day. The error is LIMIT_EXCEEDED.
absl::Status MakeRoom(absl::Time now, Memory& memory);

// Tells the planner what is suspended, undone, pending, cooling down and set out for.
void Recall(const Memory& memory, const State& state, absl::Time now, PlanQuery& query);

// The arguments of the calls that have failed, or whose effects have not shown. Sorted.
std::vector<ObjectId> ObjectsOfOpenAttempts(const Memory& memory, const World& world);

// An operator's retry: takes back give-ups, misses, pauses and suspensions.
void TakeBackSetbacks(Memory& memory);

}  // namespace surefoot
