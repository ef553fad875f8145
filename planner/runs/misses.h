// Misses and what follows from them: pauses, and giving a call up.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "planner/runs/memory.h"
#include "planner/semantics/world.h"

namespace surefoot {

// A body that failed, left an assigned variable unchanged or an observed one unknown, or was still
// pending at its deadline.
struct Miss {
  Call call;
  std::string reason;
  bool give_up = false;  // The body said that no other attempt would help.
};

// The count of a run that a caller opened, which starts from zero.
class OwnMisses {
 public:
  void Count(const Miss& miss, const Role& role);
  void ForgetRemoved(const World& world);
  const std::vector<Call>& given_up() const { return given_up_; }

 private:
  std::vector<Call> missed_;  // Once for each miss.
  std::vector<Call> given_up_;
};

// Adds to the count that workers' runs share.
void CountSharedMiss(const Miss& miss, const World& world, Memory& memory);
// The calls that workers have given up.
std::vector<Call> SharedGiveUps(const World& world, const Memory& memory);
// Empty if the memory does not say.
std::string LastMissOf(const Call& call, const World& world, const Memory& memory);
// For an execution that is confirmed. A give-up stays.
void ClearMisses(const Call& call, const World& world, Memory& memory);
// For when every goal holds. Pauses stay.
void TakeBackGiveUps(Memory& memory);

// Each does nothing if the action has no such pause.
void StartBackoff(const Miss& miss, const World& world, absl::Time now, Memory& memory);
void StartCooldown(const Call& call, const World& world, absl::Time now, Memory& memory);
// When the call may be dispatched again, if that is later than `now`.
std::optional<absl::Time> PausedUntil(const Call& call, const World& world, absl::Time now,
                                      const Memory& memory);
// Forgets the pauses that are over.
void ExpirePauses(absl::Time now, Memory& memory);

}  // namespace surefoot
