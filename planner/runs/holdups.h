// What keeps a step from starting for now: a pending step that it is tied to, or a pause.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "planner/runs/footprint.h"
#include "planner/runs/memory.h"
#include "surefoot/v1/status.pb.h"

namespace surefoot {

// Goes through a plan's steps in order. It borrows all that it is given.
class Holdups {
 public:
  Holdups(const State& state, const Memory& memory, absl::Time now);

  // Why the call must wait, as a phrase; or nothing. From then on the calls that are tied to it
  // must wait too.
  std::optional<std::string> Check(const Call& call);
  // The same for a call that waits for a reason of the caller's.
  void Hold(const Call& call);
  // Whether a step among `later` that depends on the call must wait, even if the call goes ahead.
  bool HoldsUpSequel(const Call& call, std::span<const Call* const> later);

  // False if nothing is pending or paused.
  bool may_hold_any() const { return may_hold_any_; }
  bool holds_any() const { return holds_any_; }
  bool awaits_observation() const { return awaits_observation_; }
  // The pauses of the calls that were checked.
  const std::vector<v1::Wait>& pauses() const { return pauses_; }

 private:
  const State& state_;
  const Memory& memory_;
  const absl::Time now_;
  Footprint footprint_;  // Of the calls that are pending or held, but for the answers to come.
  Footprint observers_;  // Of the pending calls that have answers to come.
  bool may_hold_any_ = false;
  bool holds_any_ = false;
  bool awaits_observation_ = false;
  std::vector<v1::Wait> pauses_;
};

// A wait for each pending step; or, unless `only_pending`, for each with an unconfirmed effect.
std::vector<v1::Wait> WaitsForEffects(bool only_pending, const World& world, const Memory& memory);

// Such as "`decision`, after `ask`".
std::string DescribeWait(const v1::Wait& wait);

}  // namespace surefoot
