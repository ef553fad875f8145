// The part of the run machine that takes in what became of a body, and counts misses.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/times.h"
#include "planner/runs/attempts.h"
#include "planner/runs/doubts.h"
#include "planner/runs/drift.h"
#include "planner/runs/effects.h"
#include "planner/runs/remembering.h"
#include "planner/runs/stopping.h"
#include "planner/runs/transition_builder.h"
#include "planner/runs/undone.h"
#include "planner/semantics/rounding.h"

namespace surefoot {
namespace {

std::string ErrorSuffix(const v1::StepResult& row) {
  return row.message().empty() ? "" : absl::StrCat(": ", row.message());
}

// Why the attempt is a miss, if it is one. A variable that has turned unknown shows nothing.
std::optional<std::string> WhyMissed(const v1::Attempt& attempt, const State& state) {
  for (const v1::Effect& effect : attempt.unconfirmed()) {
    const std::optional<Slot> slot = state.world().TryFindSlot(effect.variable());
    if (effect.moved() || !slot || state.Get(*slot) != StoredValue(effect.reading())) continue;
    return absl::StrCat("it left `", effect.variable(), "` unchanged");
  }
  if (attempt.unobserved().empty()) return std::nullopt;
  return absl::StrCat("it left `", attempt.unobserved(0), "` unknown");
}

std::string WhyLate(const v1::Attempt& attempt) {
  const auto unmoved = std::ranges::find(attempt.unconfirmed(), false, &v1::Effect::moved);
  const absl::Duration within = ReadTime(attempt.deadline()) - ReadTime(attempt.end_time());
  return absl::StrCat(
      "`", unmoved != attempt.unconfirmed().end() ? unmoved->variable() : attempt.unobserved(0),
      "` did not show within ", absl::FormatDuration(within));
}

}  // namespace

void TransitionBuilder::BodyEnded(const v1::ActionResult& result, Changes report) {
  run_.last_step = run_.steps_out.extract(result.step()).mapped();
  run_.unmeasured = true;
  NoteRecentStep();
  const Dispatch& dispatch = *run_.last_step;
  RoundToPrediction(dispatch.call, state(), dispatch.predicted, report);
  RoundToExpected(state(), memory_, report);
  const v1::Outcome outcome = OutcomeByReport(result, dispatch, report, state());
  const bool succeeded = outcome == v1::OUTCOME_SUCCEEDED;
  const bool stopped = outcome == v1::OUTCOME_STOPPED;
  v1::StepResult row =
      DispatchedRow(dispatch.record, dispatch.plan,
                    succeeded ? v1::STEP_STATUS_EXECUTED : v1::STEP_STATUS_ACTION_FAILED);
  WriteDuration(now_ - ReadTime(dispatch.record.dispatch_time()), *row.mutable_duration());
  row.set_message(Clipped(result.error(), kMaxMessageBytes));
  row.set_output(result.output());
  if (!stopped) WriteDrift(dispatch, report, state(), row);
  ApplyReport(succeeded ? WithForgotten(dispatch, std::move(report)) : std::move(report));

  if (succeeded) return BodySucceeded(std::move(row));
  if (stopped) return BodyStopped(std::move(row));
  if (outcome == v1::OUTCOME_FAILED) return BodyFailed(std::move(row), result);
  NoteFailure(v1::FAILURE_STEP_IN_DOUBT,
              absl::StrCat("the outcome of `", CallText(row), "` is unknown", ErrorSuffix(row)));
  PublishDoubt(std::move(row), dispatch);
  RememberUndone(dispatch.undoes, memory_);
  TakeInChanges();
  End();
}

void TransitionBuilder::BodySucceeded(v1::StepResult row) {
  const Dispatch& dispatch = *run_.last_step;
  const Action& action = ActionOf(dispatch.call);
  if (RememberExecution(dispatch, instance_.state, state(), now_, memory_)) {
    run_.confirmed_step = true;
  } else if (action.within > absl::ZeroDuration()) {
    MarkPending(FindAttempt(row.idempotency_key(), memory_)->record->attempt(), row);
  } else if (thinks()) {
    run_.suspects.push_back(run_.last_step);
  }
  if (action.cooldown > absl::ZeroDuration()) run_.progress.cooling.push_back(dispatch.call);
  for (const Change& change : dispatch.forgotten) {
    if (!state().Get(change.slot).known()) run_.unsent.insert(change.slot);
  }
  AwaitObservations(dispatch);
  TakeInChanges();
  Publish(std::move(row));
  if (!thinks()) Expire();
  Continue();
}

void TransitionBuilder::BodyFailed(v1::StepResult row, const v1::ActionResult& result) {
  RememberUnfinished(result.new_key());
  CountMiss({.call = run_.last_step->call,
             .reason = absl::StrCat("it failed", ErrorSuffix(row)),
             .give_up = result.give_up()});
  NoteFailure(v1::FAILURE_ACTION_FAILED,
              absl::StrCat("`", CallText(row), "` failed", ErrorSuffix(row)));
  Publish(std::move(row));
  if (thinks() && !run_.alarm) return ReplanOrEnd();
  Continue();
}

void TransitionBuilder::BodyStopped(v1::StepResult row) {
  const std::string& reason = run_.last_step->stop_reason;
  RememberUnfinished(/*new_key=*/false);
  row.set_status(v1::STEP_STATUS_STOPPED);
  if (!reason.empty()) row.set_message(reason);
  // If it was told to, the alarm or the cancellation takes this one's place.
  NoteFailure(v1::FAILURE_ACTION_FAILED,
              absl::StrCat("`", CallText(row), "` stopped", ErrorSuffix(row)));
  Publish(std::move(row));
  if (thinks() && !run_.alarm) return ReplanOrEnd();
  Continue();
}

// For a body that has failed or stopped.
void TransitionBuilder::RememberUnfinished(bool new_key) {
  const Dispatch& dispatch = *run_.last_step;
  const std::string& key = dispatch.record.idempotency_key();
  // If the execution that it repeated was confirmed meanwhile, the key has served.
  const bool has_served = dispatch.repeats_execution && FindAttempt(key, memory_) == nullptr;
  if (new_key) {
    RetireKey(key, memory_);
  } else if (!has_served) {
    KeepKey(dispatch, instance_.state, now_, memory_);
  }
  // As far as the report shows that it did so all the same.
  RememberUndone(dispatch.undoes, memory_);
  TakeInChanges();
  JudgeSuspects();
}

// After an agent's report has been applied.
void TransitionBuilder::TakeInChanges() {
  JudgeChanges();
  if (memory_.empty() || (out_.changes.empty() && memory_.SharesWith(instance_.memory))) return;
  run_.confirmed_step |= Reconcile(state(), declared_goals(), memory_);
}

void TransitionBuilder::CountMiss(const Miss& miss) {
  StartBackoff(miss, world(), now_, memory_);
  if (spec_.served) {
    CountSharedMiss(miss, world(), memory_);
  } else if (thinks()) {
    run_.misses.Count(miss, world().role());
  }
}

void TransitionBuilder::JudgeSuspects() {
  for (const auto& suspect : std::exchange(run_.suspects, {})) {
    const Memory::Entry* const open = FindAttempt(suspect->record.idempotency_key(), memory_);
    if (open == nullptr) {
      run_.confirmed_step = true;
    } else if (std::optional<std::string> reason = WhyMissed(open->record->attempt(), state())) {
      CountMiss({.call = suspect->call, .reason = *std::move(reason)});
    }
  }
}

// Only just after a report, which may have confirmed in time what would now be a miss.
void TransitionBuilder::Expire() {
  if (memory_.empty()) return;
  const Memory before = memory_;
  ExpirePauses(now_, memory_);
  for (const v1::Attempt& late : ExpireAttempts(now_, memory_)) {
    if (std::optional<Call> call = TryFindCall(late, world())) {
      CountMiss({.call = *std::move(call), .reason = WhyLate(late)});
    }
  }
  if (!memory_.SharesWith(before)) Reconcile(state(), declared_goals(), memory_);
}

}  // namespace surefoot
