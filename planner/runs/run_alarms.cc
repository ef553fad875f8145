// The part of the run machine that stops a plan when a report breaks an invariant or opens a
// critical goal.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/assert.h"
#include "planner/runs/footprint.h"
#include "planner/runs/transition_builder.h"
#include "planner/runs/undone.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

bool IsCriticalGoal(const Goal& goal) { return goal.priority == Priority::kCritical; }

bool IsFalse(const Goal& goal, const State& state) {
  return Evaluator(state, {}).Evaluate(goal.condition).is_false();
}

}  // namespace

// Judges all that has changed since the last transition, by this event's report or by others.
void TransitionBuilder::JudgeChanges() {
  if (out_.changes.empty() && instance_.changed.empty()) return;
  const bool watches_goals = thinks() && std::ranges::any_of(goals(), IsCriticalGoal);
  if (!watches_goals && world().role().invariants.empty()) return;

  std::optional<State> previous;
  Changes by_all;
  if (!instance_.changed.empty()) {
    SUREFOOT_ASSERT(instance_.previous != nullptr);
    previous = *instance_.previous;
    previous->MoveTo(state().shared_world());
    by_all = out_.changes;
    for (const Slot slot : instance_.changed) {
      if (FindChange(out_.changes, slot) == nullptr) by_all.push_back({slot, state().Get(slot)});
    }
    std::ranges::sort(by_all, {}, &Change::slot);
  }
  const Movement movement = {.before = previous ? *previous : instance_.state,
                             .after = state(),
                             .changes = previous ? by_all : out_.changes};
  const Dispatch* const last_step = run_.steps_out.empty() ? run_.last_step.get() : nullptr;
  if (std::optional<std::string> broken = JudgeInvariants(movement, last_step, now_, memory_)) {
    Raise(v1::FAILURE_INVARIANT_BROKEN, *std::move(broken));
  }
  if (watches_goals) JudgeCriticalGoals(movement);
}

void TransitionBuilder::JudgeCriticalGoals(const Movement& movement) {
  for (int index = 0; index < std::ssize(goals()); ++index) {
    const Goal& goal = goals()[index];
    if (!IsCriticalGoal(goal) || !MentionsAny(goal.condition, movement.changes)) continue;
    if (!IsFalse(goal, movement.after) || !Holds(goal, movement.before)) continue;
    if (PlanAccountsFor(goal)) continue;
    run_.pursuits[index] = std::max(run_.pursuits[index], Run::Pursuit::kUpkeep);
    if (std::ranges::count(run_.opened_goals, index) == 0) run_.opened_goals.push_back(index);
    Raise(v1::FAILURE_GOAL_BROKEN,
          absl::StrCat("the critical goal `", goal.name, "` no longer holds"));
  }
}

// Whether the plan predicted that the goal would be false by now, or its last step was for that
// very goal. It is seldom asked, so the plan is simulated only then.
bool TransitionBuilder::PlanAccountsFor(const Goal& goal) const {
  if (!run_.itinerary || !run_.itinerary->origin) return false;
  const Itinerary& itinerary = *run_.itinerary;
  const Run::Progress& progress = run_.progress;
  State predicted = *itinerary.origin;
  predicted.MoveTo(state().shared_world());
  const size_t end = progress.taken_ahead.empty() ? progress.next : steps().size();
  for (size_t position = 0; position < end; ++position) {
    if (!progress.Took(position)) continue;
    const Call& call = steps()[position];
    const bool is_last = position == progress.last;
    const bool was_open = is_last && !Holds(goal, predicted);
    predicted.Apply(Predict(call, predicted));
    if (!itinerary.assumed_by_step.empty()) {
      for (const auto& [slot, value] : itinerary.assumed_by_step[position]) {
        predicted.Set(slot, value);
      }
    }
    if (is_last && (was_open || std::ranges::count(ActionOf(call).fulfills, goal.name) > 0)) {
      return true;
    }
  }
  return IsFalse(goal, predicted);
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

// Takes the next of the plan's steps that restores something, until none is left.
void TransitionBuilder::RestoreAndEnd() {
  const std::vector<GoalPart> undone = UndoneParts(memory_);
  if (undone.empty() || !steps_remain() || !run_.stop.ok()) return End();
  if (!just_measured_) return AskToMeasure();
  for (size_t position = run_.progress.next; position < steps().size(); ++position) {
    if (run_.progress.Took(position)) continue;
    const Call& call = steps()[position];
    Changes predicted = Predict(call, state());
    if (!IsStale(call, state(), predicted) && Restores(goals(), undone, state(), predicted) &&
        !WhyRefused(call, predicted)) {
      return DispatchBody(position, std::move(predicted));
    }
  }
  End();
}

}  // namespace surefoot
