#include "client/cli/scenarios/simulated_instance.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/lists.h"
#include "planner/base/times.h"
#include "planner/runs/effects.h"
#include "planner/runs/remembering.h"

namespace surefoot::cli {
namespace {

constexpr int64_t kRoleVersion = 1;

StatusClock ClockAt(absl::Time now) { return {.now = now, .role_version = kRoleVersion}; }

}  // namespace

SimulatedInstance::SimulatedInstance(State state, absl::Time now)
    : state_(std::move(state)), standing_(NewStanding(now)), seen_by_run_(state_) {}

StandingPtr SimulatedInstance::StandingAt(absl::Time now) const {
  return CurrentStanding(standing_, ClockAt(now));
}

void SimulatedInstance::Update(Changes changes, absl::Time now) {
  std::ranges::sort(changes, {}, &Change::slot);
  RoundToExpected(state_, memory_, changes);
  const Role& role = state_.world().role();
  const std::vector<bool> matters = VariablesThatMatter(role);
  for (const auto& [slot, value] : changes) {
    if (state_.Get(slot) == value) continue;
    state_.Set(slot, value);
    if (run_) {
      updated_.push_back(slot);
    } else if (matters[slot.variable()]) {
      const std::string reason = Quoted(state_.world().SlotName(slot)) + " has changed";
      standing_ = AfterChange(StandingAt(now), reason, now);
    }
  }
  Reconcile(state_, role.goals, memory_);
}

absl::Status SimulatedInstance::Open(const v1::Start& start, v1::RunMode mode, bool served,
                                     absl::Time now) {
  SUREFOOT_ASSIGN_OR_RETURN(RunSpec spec, ReadStart(start, mode, state_.world(), nullptr, doubts_));
  spec.header.set_id(absl::StrCat(++runs_));
  spec.header.set_role_version(kRoleVersion);
  WriteTime(now, *spec.header.mutable_start_time());
  spec.served = served;
  run_.emplace(std::move(spec));
  seen_by_run_ = state_;
  updated_.clear();
  return absl::OkStatus();
}

Transition SimulatedInstance::Take(const Event& event) {
  SortUnique(updated_);
  Transition transition = Advance(run_.value(),
                                  {.state = state_,
                                   .doubts = doubts_,
                                   .changed = updated_,
                                   .memory = memory_,
                                   .previous = &seen_by_run_,
                                   .disturbed = !updated_.empty()},
                                  event);
  Store(transition);
  seen_by_run_ = state_;
  updated_.clear();
  run_ = transition.run;
  if (transition.ending) {
    standing_ =
        AfterRun(StandingAt(event.time), transition.run, *transition.ending,
                 {.state = state_, .doubts = doubts_, .memory = memory_}, ClockAt(event.time));
    run_.reset();
  }
  return transition;
}

void SimulatedInstance::Store(const Transition& transition) {
  if (transition.state) state_ = *transition.state;
  if (transition.memory) memory_ = *transition.memory;
  if (!transition.records) return;
  const auto forget = [&](const v1::Doubt& gone) {
    std::erase_if(doubts_, [&](const KeptDoubt& kept) {
      return kept.doubt.run_id() == gone.run_id() && kept.doubt.step() == gone.step();
    });
  };
  std::ranges::for_each(transition.records->forget_doubts, forget);
  for (const KeptDoubt& kept : transition.records->keep_doubts) {
    forget(kept.doubt);
    doubts_.push_back(kept);
  }
}

}  // namespace surefoot::cli
