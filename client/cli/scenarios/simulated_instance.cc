#include "client/cli/scenarios/simulated_instance.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/lists.h"
#include "planner/base/times.h"
#include "planner/runs/effects.h"
#include "planner/runs/remembering.h"
#include "planner/runs/removal.h"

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

absl::Status SimulatedInstance::AddObjects(const ObjectsByType& objects, absl::Time now) {
  SUREFOOT_ASSIGN_OR_RETURN(const auto world, state_.world().WithObjects(objects));
  if (world == state_.shared_world()) return absl::OkStatus();
  state_.MoveTo(world);
  standing_ = AfterChange(StandingAt(now), "it has new objects", now);
  return absl::OkStatus();
}

absl::Status SimulatedInstance::RemoveObjects(std::span<const std::string> names, absl::Time now) {
  std::vector<const v1::Doubt*> steps_out;
  if (run_) {
    for (const auto& [step, dispatch] : run_->steps_out) steps_out.push_back(&dispatch->record);
  }
  SUREFOOT_ASSIGN_OR_RETURN(
      Removal removal, surefoot::RemoveObjects(names, {state_, memory_, state_.world().role().goals,
                                                       doubts_, steps_out}));
  if (removal.objects.empty()) return absl::OkStatus();
  state_ = std::move(removal.state);
  memory_ = std::move(removal.memory);
  for (const v1::Doubt& doubt : removal.doubts) Forget(doubt);
  std::erase_if(updated_, [&](Slot slot) { return state_.world().IsRemoved(slot); });
  standing_ = AfterChange(StandingAt(now), "it has fewer objects", now);
  return absl::OkStatus();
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
  const bool has_other_objects = &seen_by_run_.world() != &state_.world();
  Transition transition = Advance(run_.value(),
                                  {.state = state_,
                                   .doubts = doubts_,
                                   .changed = updated_,
                                   .memory = memory_,
                                   .previous = &seen_by_run_,
                                   .disturbed = !updated_.empty() || has_other_objects},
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
  for (const v1::Doubt& doubt : transition.records->forget_doubts) Forget(doubt);
  for (const KeptDoubt& kept : transition.records->keep_doubts) {
    Forget(kept.doubt);
    doubts_.push_back(kept);
  }
}

void SimulatedInstance::Forget(const v1::Doubt& doubt) {
  std::erase_if(doubts_, [&](const KeptDoubt& kept) {
    return kept.doubt.run_id() == doubt.run_id() && kept.doubt.step() == doubt.step();
  });
}

}  // namespace surefoot::cli
