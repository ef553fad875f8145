// The part of the run machine that guards and dispatches steps.

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/assert.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/attempts.h"
#include "planner/runs/doubts.h"
#include "planner/runs/effects.h"
#include "planner/runs/holdups.h"
#include "planner/runs/remembering.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// A dispatch is stored and sent whole.
constexpr size_t kMaxDispatchMiB = 3;

}  // namespace

// Decides what comes next, whenever no body is out and no answer is due.
void TransitionBuilder::Continue() {
  if (run_.cancelled) return End();
  if (run_.alarm) return StopPlan();
  if (!run_.progress.awaited.empty() && !FollowObservations()) return;
  if (steps().empty() && !run_.progress.waited) return JudgeEmptyPlan();
  if (!steps_remain()) {
    if (!thinks()) return End();
    return just_measured_ ? JudgeGoals() : AskToMeasure();
  }
  if (!run_.stop.ok()) return Interrupt(run_.stop);
  if (!thinks()) return TakeStep(run_.progress.next);
  if (!run_.itinerary->given && PlanHasLostObjects()) return ReplanFreely();
  // No errand comes before a critical goal while there is a replan to spend on it.
  if (const Goal* const missed = may_replan() ? FindMissedCriticalGoal() : nullptr) {
    if (run_.unmeasured) return AskToMeasure();
    NoteFailure(v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION,
                absl::StrCat("the steps for `", missed->name, "` ran, but it does not hold"));
    return ReplanOrEnd();
  }
  if (may_replan() && OpenedGoalOutranksPlan()) return ReplanOrEnd();

  std::vector<v1::Wait> waits;
  const std::optional<size_t> position = ChooseStep(waits);
  if (!position) return Wait(std::move(waits));
  const Call& call = steps()[*position];
  // The answer has come by another way, and asking again could replace it.
  const bool has_news = has_moved() || run_.progress.disturbed;
  if (has_news && !run_.itinerary->given && KnowsAllItObserves(call)) return ReplanFreely();
  if (ActionOf(call).guarded() && !just_measured_) return AskToMeasure();
  TakeStep(*position);
}

void TransitionBuilder::AskToMeasure() {
  run_.phase = Run::Phase::kMeasuring;
  WriteDuration(spec_.measure_timeout, *Send().mutable_measure()->mutable_timeout());
  run_.agent_timer = SetTimer(spec_.measure_timeout);
}

void TransitionBuilder::Measured() {
  just_measured_ = true;
  run_.unmeasured = false;
  TakeInChanges();
  JudgeSuspects();
  Expire();
  Continue();
}

// The one guard check: a step against the stored state and memory.
void TransitionBuilder::TakeStep(size_t position) {
  const Call& call = steps()[position];
  Changes predicted = Predict(call, state());
  if (const std::optional<std::string> reason = WhyRefused(call, predicted)) {
    return RefuseStep(position, *reason);
  }
  if (const Memory::Entry* const done = FindStepDoneSincePlan(call)) {
    if (thinks()) return ReplanFreely();
    run_.progress.unrepeated.Erase(done->number);
    return RefuseStep(position, "an earlier step has done this, and its effect has shown since");
  }
  DispatchBody(position, std::move(predicted));
}

// The planner does not see an effect that is unconfirmed, and so plans its call again. If it has
// been confirmed since, and its key is gone, that step would take effect a second time.
const Memory::Entry* TransitionBuilder::FindStepDoneSincePlan(const Call& call) const {
  if (run_.itinerary->given) return nullptr;
  const Memory::Entry* done = nullptr;
  for (const Memory::Entry& entry : run_.progress.unrepeated.entries()) {
    const v1::Attempt& attempt = entry.record->attempt();
    const std::string& key = attempt.idempotency_key();
    if (key.empty() || IsPending(attempt) || !NamesCall(attempt, call, world())) continue;
    if (FindAttempt(key, memory_) != nullptr) return nullptr;  // The step can repeat this one.
    done = &entry;
  }
  return done;
}

std::optional<std::string> TransitionBuilder::WhyRefused(const Call& call,
                                                         const Changes& predicted) const {
  for (const ObjectId object : call.arguments) {
    if (!world().objects().IsRemoved(object)) continue;
    return absl::StrCat("the object `", world().ObjectName(object), "` has been removed");
  }
  if (!memory_.empty()) {
    if (const v1::Suspension* suspension = FindSuspension(ActionOf(call), memory_)) {
      return absl::StrCat("its action is suspended, because a step of it broke the invariant `",
                          suspension->invariant(), "`");
    }
    // Think has chosen a step that need not wait, unless its plan has been stopped.
    if (!thinks() || run_.alarm) {
      if (auto holdup = Holdups(state(), memory_, now_).Check(call)) return holdup;
    }
  }
  if (IsStale(call, state(), predicted)) return WhyStale(call, state(), predicted);
  return WhyUnsafeUntilConfirmed(call, state(), memory_);
}

void TransitionBuilder::MarkTaken(size_t position) {
  Run::Progress& progress = run_.progress;
  ++run_.steps_taken;
  progress.moved = true;
  run_.waiting_since.reset();
  if (position != progress.next) {
    progress.taken_ahead.insert(position);
    return;
  }
  ++progress.next;
  while (!progress.taken_ahead.empty() && progress.taken_ahead.erase(progress.next) > 0) {
    ++progress.next;
  }
}

void TransitionBuilder::RefuseStep(size_t position, absl::string_view reason) {
  const bool skipped = thinks() && !goals().empty() && AllGoalsHold();
  MarkTaken(position);
  v1::StepResult row;
  row.set_step(run_.steps_taken);
  WriteCall(steps()[position], world(), row);
  row.set_status(skipped ? v1::STEP_STATUS_SKIPPED : v1::STEP_STATUS_PRECONDITION_STALE);
  row.set_message(Clipped(reason, kMaxMessageBytes));
  row.set_plan(plan_index());
  WriteTime(now_, *row.mutable_start_time());
  if (!run_.alarm) {
    NoteFailure(v1::FAILURE_PRECONDITION_STALE,
                absl::StrCat("`", CallText(row), "` was not run: ", row.message()));
  }
  Publish(std::move(row));

  if (skipped) return Succeed();
  if (thinks()) return ReplanOrEnd();
  if (!steps_remain()) return End();
  run_.phase = Run::Phase::kBetweenSteps;
  out_.proceed = true;
  run_.agent_timer = SetTimer(spec_.measure_timeout);
}

void TransitionBuilder::DispatchBody(size_t position, Changes predicted) {
  SUREFOOT_ASSERT(run_.stop.ok());
  const Call& call = steps()[position];
  const Action& action = ActionOf(call);
  auto dispatch = std::make_shared<Dispatch>();
  dispatch->plan = plan_index();
  dispatch->interruptible = action.interruptible;
  dispatch->undoes = UndoneBy(predicted);
  Expect(call, std::move(predicted), state(), *dispatch);
  v1::Doubt& record = dispatch->record;
  record.set_run_id(spec_.header.id());
  record.set_step(run_.steps_taken + 1);
  // To set an empty string would allocate one.
  if (!spec_.header.request_id().empty()) record.set_request_id(spec_.header.request_id());
  if (!spec_.header.attempt_id().empty()) record.set_attempt_id(spec_.header.attempt_id());
  record.set_served(spec_.served);
  WriteCall(call, world(), record);
  record.set_idempotent(action.idempotent);
  WriteTime(now_, *record.mutable_dispatch_time());
  for (const auto& [slot, value] : dispatch->predicted) {
    if (world().VariableOf(slot).external) continue;
    (*record.mutable_predicted())[world().SlotName(slot)] = ToMessage(value);
  }
  if (record.ByteSizeLong() > kMaxDispatchMiB << 20) {
    return Interrupt(Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                           absl::StrCat("`", CallText(record), "` would assign over ",
                                        kMaxDispatchMiB, " MiB of state")));
  }
  if (const absl::Status keyed = GiveKey(*dispatch); !keyed.ok()) return Interrupt(keyed);

  v1::RunAction& message = *Send().mutable_run_action();
  message.set_step(record.step());
  WriteCall(call, world(), message);
  message.set_idempotency_key(record.idempotency_key());
  WriteDuration(action.timeout, *message.mutable_timeout());
  message.set_interruptible(action.interruptible);
  *message.mutable_predicted() = record.predicted();
  for (const Slot slot : dispatch->observed) {
    if (!world().VariableOf(slot).external) message.add_observes(world().SlotName(slot));
  }

  dispatch->timer = SetTimer(action.timeout);
  CommitToPlannedGoals();
  MarkTaken(position);
  run_.progress.last = position;
  run_.progress.undid |= !dispatch->undoes.empty();
  run_.steps_out[run_.steps_taken] = std::move(dispatch);
  run_.phase = Run::Phase::kActing;
}

// The key of the call's open attempt, or a new one. A doubt that had it is superseded.
absl::Status TransitionBuilder::GiveKey(Dispatch& dispatch) {
  v1::Doubt& record = dispatch.record;
  if (const v1::Attempt* earlier = FindAttemptToRepeat(dispatch, memory_)) {
    record.set_idempotency_key(earlier->idempotency_key());
    dispatch.repeats_execution = !earlier->failed();
  }
  const v1::Doubt* const predecessor = FindPredecessor(record, instance_.doubts);
  if (predecessor != nullptr) {
    record.set_idempotency_key(predecessor->idempotency_key());
  } else if (record.idempotency_key().empty()) {
    SUREFOOT_TRY(MakeRoom(now_, memory_));
    record.set_idempotency_key(absl::StrCat(record.run_id(), "-", record.step()));
  }
  Memory& unrepeated = run_.progress.unrepeated;
  if (const Memory::Entry* const repeated = FindAttempt(record.idempotency_key(), unrepeated)) {
    unrepeated.Erase(repeated->number);
  }
  dispatch.contested =
      ContestedSlots(dispatch.predicted, record.idempotency_key(), world(), memory_);
  RunRecords& records = Record();
  if (predecessor != nullptr) records.forget_doubts.push_back(*predecessor);
  return absl::OkStatus();
}

// Sends a step's result and stores it. A refusal alone is no reason to store the run.
void TransitionBuilder::Publish(v1::StepResult row) {
  run_.rows.Add(row);
  *Send().mutable_step_result() = row;
  if (!run_.recorded) return run_.unrecorded_rows.Add(row);
  Record().steps.push_back(std::move(row));
}

void TransitionBuilder::PublishDoubt(v1::StepResult row, const Dispatch& dispatch) {
  KeptDoubt& kept = Record().keep_doubts.emplace_back(KeptDoubt{.doubt = dispatch.record});
  kept.doubt.set_cause(run_.failure_message);
  kept.doubt.set_timed_out(run_.failure == v1::FAILURE_TIMED_OUT);
  // A dispatch is stored without these, so a run that is recovered goes by the present values.
  for (const auto& [name, predicted] : dispatch.record.predicted()) {
    const std::optional<Slot> slot = world().TryFindSlot(name);
    if (!slot) continue;
    const Change* const before = FindChange(dispatch.before, *slot);
    (*kept.doubt.mutable_before())[name] =
        ToMessage(before != nullptr ? before->value : state().Get(*slot));
  }
  if (spec_.recovered) {
    KeepKey(RebuildDispatch(kept.doubt, dispatch.plan, state()), state(), now_, memory_);
  } else {
    KeepKey(dispatch, instance_.state, now_, memory_);
  }
  row.set_status(v1::STEP_STATUS_IN_DOUBT);
  Publish(std::move(row));
}

}  // namespace surefoot
