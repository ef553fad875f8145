#include "planner/runs/holdups.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/times.h"
#include "planner/runs/attempts.h"
#include "planner/runs/calls.h"
#include "planner/runs/misses.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

constexpr int kMaxWaitVariables = 20;

void AddAwaitedVariable(const std::string& name, const World& world, v1::Wait& wait) {
  const std::optional<Slot> slot = world.TryFindSlot(name);
  if (slot && !world.VariableOf(*slot).external) wait.set_needs_measuring(true);
  if (wait.variables_size() < kMaxWaitVariables) wait.add_variables(name);
}

// Whether the step can run, and what it will do is clear, whatever is still unknown.
bool NeedsNoAnswer(const Call& call, const State& state) {
  const Changes predicted = Predict(call, state);
  return !IsStale(call, state, predicted) &&
         state.world().role().actions[call.action].invariants.empty() &&
         std::ranges::all_of(predicted, [](const Change& change) { return change.value.known(); });
}

}  // namespace

Holdups::Holdups(const State& state, const Memory& memory, absl::Time now)
    : state_(state), memory_(memory), now_(now) {
  for (const auto& [number, record] : memory.entries()) {
    may_hold_any_ |=
        record->call().has_backoff_end_time() || record->call().has_cooldown_end_time();
    if (!IsPending(record->attempt())) continue;
    may_hold_any_ = true;
    awaits_observation_ |= !record->attempt().unobserved().empty();
    const std::optional<Call> call = TryFindCall(record->attempt(), state.world());
    if (!call) continue;
    footprint_.AddWithoutObserving(*call, state);
    if (!record->attempt().unobserved().empty()) observers_.Add(*call, state);
  }
}

std::optional<std::string> Holdups::Check(const Call& call) {
  std::optional<std::string> why;
  const Footprint own = footprint_.empty() ? Footprint() : Footprint(call, state_);
  if (own.IsTiedTo(footprint_) || (own.IsTiedTo(observers_) && !NeedsNoAnswer(call, state_))) {
    why = "it is tied to a step that is pending";
  } else if (const auto until = PausedUntil(call, state_.world(), now_, memory_)) {
    why = absl::StrCat("it is paused for another ",
                       absl::FormatDuration(absl::Ceil(*until - now_, absl::Milliseconds(1))));
    v1::Wait& pause = pauses_.emplace_back();
    pause.set_kind(v1::WAIT_KIND_PAUSE);
    WriteCall(call, state_.world(), pause);
    WriteTime(*until, *pause.mutable_until());
  }
  if (why) Hold(call);
  return why;
}

void Holdups::Hold(const Call& call) {
  holds_any_ = true;
  footprint_.Add(call, state_);
}

bool Holdups::HoldsUpSequel(const Call& call, std::span<const Call* const> later) {
  Holdups ahead = *this;
  Footprint sequel(call, state_);
  for (const Call* const step : later) {
    const bool waits = ahead.Check(*step).has_value();
    if (!Footprint(*step, state_).IsTiedTo(sequel)) continue;
    if (waits) {
      pauses_ = std::move(ahead.pauses_);
      return true;
    }
    sequel.Add(*step, state_);
  }
  return false;
}

std::vector<v1::Wait> WaitsForEffects(bool only_pending, const World& world, const Memory& memory) {
  std::vector<v1::Wait> waits;
  for (const auto& [number, record] : memory.entries()) {
    const v1::Attempt& attempt = record->attempt();
    if (only_pending ? !IsPending(attempt) : !attempt.has_deadline()) continue;
    v1::Wait& wait = waits.emplace_back();
    wait.set_kind(v1::WAIT_KIND_EFFECT);
    CopyCall(attempt, wait);
    *wait.mutable_until() = attempt.deadline();
    for (const v1::Effect& effect : attempt.unconfirmed()) {
      AddAwaitedVariable(effect.variable(), world, wait);
    }
    for (const std::string& name : attempt.unobserved()) AddAwaitedVariable(name, world, wait);
  }
  return waits;
}

std::string DescribeWait(const v1::Wait& wait) {
  if (wait.kind() == v1::WAIT_KIND_PAUSE) {
    return absl::StrCat("the pause of `", CallText(wait), "` to end");
  }
  return absl::StrCat("`", absl::StrJoin(wait.variables(), "`, `"), "`, after `", CallText(wait),
                      "`");
}

}  // namespace surefoot
