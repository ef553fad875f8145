// The part of the run machine that follows objects as they come and go. Within a run, ids and slots
// stay as they are.

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/runs/late_reports.h"
#include "planner/runs/removal.h"
#include "planner/runs/transition_builder.h"

namespace surefoot {
namespace {

// A step that assigns to every object of a type is not held to those that have gone.
Dispatch WithoutRemovedEntries(Dispatch dispatch, const World& world) {
  const auto is_removed = [&](Slot slot) { return world.IsRemoved(slot); };
  for (Changes* changes : {&dispatch.predicted, &dispatch.before, &dispatch.forgotten}) {
    const auto gone = std::ranges::remove_if(*changes, is_removed, &Change::slot);
    changes->erase(gone.begin(), gone.end());
  }
  std::erase_if(dispatch.observed, is_removed);
  return dispatch;
}

}  // namespace

// For when the world is no longer `before`.
void TransitionBuilder::FollowObjects(const State& before) {
  if (!run_.agents_world) run_.agents_world = before.shared_world();
  if (world().objects().hole_count() == before.world().objects().hole_count()) return;

  run_.progress.lost_objects = true;
  const auto is_removed = [&](const Change& change) { return world().IsRemoved(change.slot); };
  std::erase_if(run_.progress.awaited, is_removed);
  std::erase_if(run_.last_known, is_removed);
  absl::erase_if(run_.unsent, [&](Slot slot) { return world().IsRemoved(slot); });
  std::erase_if(run_.suspects, [&](const auto& step) { return HasRemovedObject(step->call); });
  run_.misses.ForgetRemoved(world());
  for (auto& [step, dispatch] : run_.steps_out) {
    dispatch = std::make_shared<const Dispatch>(WithoutRemovedEntries(*dispatch, world()));
  }
  if (!spec_.brings_goals || !run_.stop.ok()) return;
  // Only the run knows of these goals, so they could not hold up the removal.
  for (const Goal& goal : *spec_.order.query.goals) {
    const std::string* const name = FindAbsentObject(goal, world());
    if (name == nullptr) continue;
    run_.stop = Error(v1::ERROR_REASON_RUN_INTERRUPTED,
                      absl::StrCat("the run's goal ", Quoted(goal.name), " names ", Quoted(*name),
                                   ", which has been removed"));
  }
}

bool TransitionBuilder::HasRemovedObject(const Call& call) const {
  return world().objects().AnyIsRemoved(call.arguments);
}

// Whether a step that is left has an object that was removed since this was last asked.
bool TransitionBuilder::PlanHasLostObjects() {
  if (!std::exchange(run_.progress.lost_objects, false)) return false;
  for (size_t position = run_.progress.next; position < steps().size(); ++position) {
    if (!run_.progress.Took(position) && HasRemovedObject(steps()[position])) return true;
  }
  return false;
}

void TransitionBuilder::TellOfObjects(v1::ServiceMessage& message) {
  const std::shared_ptr<const World> known = std::exchange(run_.agents_world, nullptr);
  v1::ObjectChanges changes = ObjectChangesSince(*known, world());
  if (!IsEmpty(changes)) *message.mutable_objects() = std::move(changes);
}

absl::StatusOr<Changes> TransitionBuilder::ReadReportOfAgent(const StateMap& report) const {
  const bool may_see_removed =
      !spec_.sensors.empty() && (spec_.has_lost_objects || world().objects().hole_count() > 0);
  if (!may_see_removed && !run_.agents_world) return ReadAgentReport(report, world());
  StateMap left = may_see_removed ? WithoutAbsentReadings(spec_.sensors, report, world()) : report;
  if (run_.agents_world) left = WithoutObjectsRemovedSince(*run_.agents_world, left, world());
  return ReadAgentReport(left, world());
}

}  // namespace surefoot
