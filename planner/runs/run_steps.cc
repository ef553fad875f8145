// The part of the run machine that guards, dispatches and finishes steps.

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/assert.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/runs/drift.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// A dispatch is stored and sent whole.
constexpr size_t kMaxDispatchBytes = 1 << 20;

}  // namespace

void TransitionBuilder::GoToNextStep() {
  if (!steps_remain()) return thinks() ? AskToMeasure() : End();
  if (!run_.stop.ok()) return Interrupt(run_.stop);
  if (thinks() && ActionOf(next_step()).guarded()) return AskToMeasure();
  TakeStep();
}

void TransitionBuilder::AskToMeasure() {
  run_.phase = Run::Phase::kMeasuring;
  WriteDuration(spec_.measure_timeout, *Send().mutable_measure()->mutable_timeout());
  run_.agent_timer = SetTimer(spec_.measure_timeout);
}

void TransitionBuilder::Measured() {
  run_.misses.JudgeSuspects(state());
  if (!steps_remain()) return JudgeGoals();
  if (!run_.stop.ok()) return Interrupt(run_.stop);
  TakeStep();
}

// The one guard check: the next step against the stored state.
void TransitionBuilder::TakeStep() {
  const Call& call = next_step();
  Changes predicted = Predict(call, state());
  if (IsStale(call, state(), predicted)) return RefuseStep(call, predicted);
  DispatchBody(call, std::move(predicted));
}

void TransitionBuilder::RefuseStep(const Call& call, const Changes& predicted) {
  const bool skipped = thinks() && !goals().empty() && AllGoalsHold();
  ++run_.next;
  v1::StepResult row;
  row.set_step(++run_.steps_taken);
  WriteCall(call, world(), row);
  row.set_status(skipped ? v1::STEP_STATUS_SKIPPED : v1::STEP_STATUS_PRECONDITION_STALE);
  row.set_message(Clipped(WhyStale(call, state(), predicted), kMaxMessageBytes));
  row.set_plan(plan_index());
  WriteTime(now_, *row.mutable_start_time());
  NoteFailure(v1::FAILURE_PRECONDITION_STALE,
              absl::StrCat("`", CallText(row), "` was not run: ", row.message()));
  Publish(std::move(row));

  if (skipped) return Succeed();
  if (thinks()) return ReplanOrEnd();
  if (!steps_remain()) return End();
  run_.phase = Run::Phase::kBetweenSteps;
  out_.proceed = true;
  run_.agent_timer = SetTimer(spec_.measure_timeout);
}

void TransitionBuilder::DispatchBody(const Call& call, Changes predicted) {
  SUREFOOT_ASSERT(run_.stop.ok());
  const Action& action = ActionOf(call);
  auto dispatch = std::make_shared<Dispatch>();
  dispatch->call = call;
  v1::Doubt& record = dispatch->record;
  record.set_run_id(spec_.header.id());
  record.set_step(run_.steps_taken + 1);
  record.set_request_id(spec_.header.request_id());
  WriteCall(call, world(), record);
  record.set_idempotent(action.idempotent);
  WriteTime(now_, *record.mutable_dispatch_time());
  for (const auto& [slot, value] : predicted) {
    if (value != state().Get(slot)) dispatch->before.push_back({slot, state().Get(slot)});
    if (world().VariableOf(slot).external) continue;
    (*record.mutable_predicted())[world().SlotName(slot)] = ToMessage(value);
  }
  dispatch->predicted = std::move(predicted);
  if (record.ByteSizeLong() > kMaxDispatchBytes) {
    return Interrupt(
        Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
              absl::StrCat("`", CallText(record), "` would assign over 1 MiB of state")));
  }

  RunRecords& records = Record();
  if (const v1::Doubt* predecessor = FindPredecessor(record, instance_.doubts)) {
    record.set_idempotency_key(predecessor->idempotency_key());
    records.forget_doubts.push_back(*predecessor);
  } else {
    record.set_idempotency_key(absl::StrCat(record.run_id(), "-", record.step()));
  }

  v1::RunAction& message = *Send().mutable_run_action();
  message.set_step(record.step());
  WriteCall(call, world(), message);
  message.set_idempotency_key(record.idempotency_key());
  WriteDuration(action.timeout, *message.mutable_timeout());
  *message.mutable_predicted() = record.predicted();

  dispatch->timer = SetTimer(action.timeout);
  ++run_.next;
  ++run_.steps_taken;
  run_.steps_out[run_.steps_taken] = std::move(dispatch);
  run_.phase = Run::Phase::kActing;
}

void TransitionBuilder::BodyEnded(const v1::ActionResult& result, const Changes& report) {
  const std::shared_ptr<const Dispatch> dispatch = run_.steps_out.extract(result.step()).mapped();
  const bool succeeded = result.outcome() == v1::OUTCOME_SUCCEEDED;
  v1::StepResult row =
      DispatchedRow(dispatch->record, plan_index(),
                    succeeded ? v1::STEP_STATUS_EXECUTED : v1::STEP_STATUS_ACTION_FAILED);
  WriteDuration(now_ - ReadTime(dispatch->record.dispatch_time()), *row.mutable_duration());
  row.set_message(Clipped(result.error(), kMaxMessageBytes));
  row.set_output(result.output());
  WriteDrift(dispatch->predicted, report, state(), row);
  ApplyReport(report);

  const std::string detail = row.message().empty() ? "" : absl::StrCat(": ", row.message());
  if (result.outcome() == v1::OUTCOME_UNKNOWN) {
    NoteFailure(v1::FAILURE_STEP_IN_DOUBT,
                absl::StrCat("the outcome of `", CallText(row), "` is unknown", detail));
    PublishDoubt(std::move(row), *dispatch);
    return End();
  }

  if (!succeeded) {
    NoteFailure(v1::FAILURE_ACTION_FAILED, absl::StrCat("`", CallText(row), "` failed", detail));
  }
  Publish(std::move(row));
  if (thinks() && !succeeded) {
    run_.misses.JudgeSuspects(state());
    run_.misses.Count(dispatch->call, world().role());
    return ReplanOrEnd();
  }
  if (spec_.max_replans > 0) {
    Changes unmoved;
    for (const Change& old : dispatch->before) {
      if (state().Get(old.slot) == old.value) unmoved.push_back(old);
    }
    run_.misses.Suspect(dispatch->call, std::move(unmoved));
  }
  GoToNextStep();
}

// Stores and sends a step's result.
void TransitionBuilder::Publish(v1::StepResult row) {
  run_.rows.Add(row);
  *Send().mutable_step_result() = row;
  Record().steps.push_back(std::move(row));
}

void TransitionBuilder::PublishDoubt(v1::StepResult row, const Dispatch& dispatch) {
  Record().keep_doubts.push_back({.doubt = dispatch.record});
  row.set_status(v1::STEP_STATUS_IN_DOUBT);
  Publish(std::move(row));
}

}  // namespace surefoot
