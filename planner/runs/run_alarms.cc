// The part of the run machine that stops a plan when a report breaks an invariant or opens a
// critical goal.

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/assert.h"
#include "planner/runs/effects.h"
#include "planner/runs/footprint.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

constexpr size_t kRecentSteps = 32;

}  // namespace

// Judges all that has changed since the last transition, by this event's report or by others.
void TransitionBuilder::JudgeChanges() {
  JudgeNewObjects();
  if (out_.changes.empty() && instance_.changed.empty()) return;
  const bool watches_goals =
      std::ranges::any_of(declared_goals(), [&](const Goal& goal) { return WatchesGoal(goal); });
  if (!watches_goals && world().role().invariants.empty()) return;

  std::optional<State> previous;
  Changes by_all;
  if (!instance_.changed.empty() || !run_.last_known.empty()) {
    SUREFOOT_ASSERT(instance_.changed.empty() || instance_.previous != nullptr);
    previous = instance_.changed.empty() ? instance_.state : *instance_.previous;
    previous->MoveTo(state().shared_world());
    by_all = out_.changes;
    for (const Slot slot : instance_.changed) {
      if (FindChange(out_.changes, slot) == nullptr) by_all.push_back({slot, state().Get(slot)});
    }
    std::ranges::sort(by_all, {}, &Change::slot);
    // A value that is known again is set against the last that was.
    std::erase_if(run_.last_known, [&](const Change& known) {
      const bool is_back = state().Get(known.slot).known();
      if (is_back) previous->Set(known.slot, known.value);
      return is_back;
    });
  }
  const Movement movement = {.before = previous ? *previous : instance_.state,
                             .after = state(),
                             .changes = previous ? by_all : out_.changes};
  if (!world().role().invariants.empty()) JudgeInvariants(movement);
  if (watches_goals) JudgeOpenings(movement);

  for (const auto& [slot, value] : movement.changes) {
    const bool forgotten = run_.last_step && FindChange(run_.last_step->forgotten, slot) != nullptr;
    if (value.known() || forgotten || !movement.before.Get(slot).known()) continue;
    run_.last_known.push_back({slot, movement.before.Get(slot)});
  }
}

void TransitionBuilder::NoteRecentStep() {
  if (ActionOf(run_.last_step->call).invariants.empty()) return;
  std::vector<std::shared_ptr<const Dispatch>>& recent = run_.recent_steps.Write();
  if (recent.size() == kRecentSteps) recent.erase(recent.begin());
  recent.push_back(run_.last_step);
}

// What the last step was to assign. A fault may take a while to show, so recent steps of the same
// action count too, where no later step has assigned the same slot.
Changes TransitionBuilder::PredictedByLastAction() const {
  if (!run_.last_step || !run_.steps_out.empty() || run_.recent_steps.empty()) return {};
  const ActionId action = run_.last_step->call.action;
  std::map<Slot, const Value*> latest;
  for (const auto& step : *run_.recent_steps) {
    for (const auto& [slot, value] : step->predicted) {
      latest[slot] = step->call.action == action ? &value : nullptr;
    }
  }
  Changes predicted;
  for (const auto& [slot, value] : latest) {
    if (value != nullptr) predicted.push_back({slot, *value});
  }
  return predicted;
}

void TransitionBuilder::JudgeInvariants(const Movement& movement) {
  // Most reports leave every invariant true, which is quick to see.
  const auto may_be_broken = [&](const Expression& invariant) {
    return MentionsAny(invariant, movement.changes) &&
           Evaluator(movement.after, {}).Evaluate(invariant).is_false();
  };
  if (std::ranges::none_of(world().role().invariants, may_be_broken)) return;
  const Dispatch* const last = run_.steps_out.empty() ? run_.last_step.get() : nullptr;
  const auto came_after_last_action = [&](const Run::OwnBreach& earlier) {
    return earlier.step->call.action == last->call.action && earlier.step.get() != last;
  };
  for (BrokenInvariant& broken : FindBrokenInvariants(movement, PredictedByLastAction())) {
    Raise(v1::FAILURE_INVARIANT_BROKEN, broken.description);
    const bool reported = FindChange(out_.changes, broken.slot) != nullptr;
    if (last == nullptr || (!broken.unpredicted && !reported)) continue;
    // Twice after one action is no accident, whatever its postcondition says.
    const bool again = std::ranges::any_of(run_.own_breaches, came_after_last_action);
    if (broken.unpredicted || again) Suspend(last->record.action(), broken, world(), now_, memory_);
    // Or a step that mends the invariant and this one could take turns for ever.
    if (again) CountMiss({.call = last->call, .reason = broken.description, .give_up = true});
    run_.own_breaches.push_back({std::move(broken), run_.last_step});
  }
}

// Notes the failure, if the run has broken an invariant that does not hold yet.
bool TransitionBuilder::LeavesInvariantBroken() {
  for (const auto& [broken, step] : run_.own_breaches) {
    if (!IsStillBroken(broken, state())) continue;
    NoteFailure(v1::FAILURE_INVARIANT_BROKEN,
                Clipped(absl::StrCat("after `", CallText(step->record), "`, ", broken.description),
                        kMaxMessageBytes));
    return true;
  }
  return false;
}

void TransitionBuilder::Raise(v1::Failure failure, std::string message) {
  if (run_.alarm) return;
  if (run_.last_step && run_.steps_out.empty()) {
    message = absl::StrCat("after `", CallText(run_.last_step->record), "`, ", message);
  }
  run_.alarm = std::make_shared<const Run::Alarm>(
      Run::Alarm{.failure = failure, .message = Clipped(message, kMaxMessageBytes)});
}

void TransitionBuilder::StopPlan() {
  NoteFailure(run_.alarm->failure, run_.alarm->message);
  if (thinks()) return may_replan() ? ReplanOrEnd() : RestoreAndEnd();
  if (!steps_remain()) return End();
  RefuseStep(run_.progress.next, run_.alarm->message);
}

}  // namespace surefoot
