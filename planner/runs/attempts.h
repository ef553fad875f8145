// An instance's open attempts: the dispatches that have yet to be executed and confirmed. Each
// holds its call's idempotency key, and the effects that no report has shown.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "planner/runs/dispatch.h"
#include "planner/runs/memory.h"

namespace surefoot {

// The oldest attempt at the dispatch's call whose key it may take over, or null. A plan does not
// take over its own keys.
const v1::Attempt* FindAttemptToRepeat(const Dispatch& dispatch, const Memory& memory);
// Null once the attempt is confirmed.
const Memory::Entry* FindAttempt(const std::string& key, const Memory& memory);

// For a step that failed, never ran or is in doubt. `prior` is the state before its report.
void KeepKey(const Dispatch& dispatch, const State& prior, absl::Time now, Memory& memory);
// Makes sure that no later dispatch has this key.
void RetireKey(const std::string& key, Memory& memory);

// For a body that succeeded, and whose report took `prior` to `state`. Returns whether all its
// effects are confirmed. If not, FindAttempt has those that are left.
bool RememberEffects(const Dispatch& dispatch, const State& prior, const State& state,
                     absl::Time now, Memory& memory);

// Whether a report has yet to show anything at all of one of its effects or observations.
bool IsOutstanding(const v1::Attempt& attempt);

// Whether plans count on the attempt, and steps that are tied to it wait.
inline bool IsPending(const v1::Attempt& attempt) {
  return attempt.pending() && attempt.has_deadline() && IsOutstanding(attempt);
}

// Takes guards and plans off the attempts whose deadline has passed. Returns those that were
// pending, each of which is a miss.
std::vector<v1::Attempt> ExpireAttempts(absl::Time now, Memory& memory);

}  // namespace surefoot
