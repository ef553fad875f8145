// The part of the run machine that guards, dispatches and finishes steps.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/runs/drift.h"
#include "planner/runs/run.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// A dispatch is stored and sent whole.
constexpr size_t kMaxDispatchBytes = 1 << 20;

}  // namespace

void Run::Advance() {
  if (!steps_remain()) return thinks() ? AskToMeasure() : End();
  if (!progress_.stop.ok()) return Abort(progress_.stop);
  if (thinks() && world().role().actions[step_at_hand().action].guarded()) return AskToMeasure();
  TakeStep();
}

void Run::AskToMeasure() {
  progress_.phase = Phase::kMeasuring;
  WriteDuration(spec_.measure_timeout, *Send().mutable_measure()->mutable_timeout());
  effects_.answer_within = spec_.measure_timeout;
}

void Run::Measured() {
  progress_.misses.Settle(state_);
  if (!steps_remain()) return JudgeGoals();
  if (!progress_.stop.ok()) return Abort(progress_.stop);
  TakeStep();
}

// Checks the guard of the step at hand against the real state, and dispatches or refuses it.
void Run::TakeStep() {
  const Call& call = step_at_hand();
  Changes predicted = Predict(call, state_);
  if (!IsStale(call, state_, predicted)) return DispatchBody(call, std::move(predicted));

  const bool skipped = thinks() && !goals().empty() && AllGoalsHold();
  v1::StepResult row;
  row.set_step(progress_.finished_steps + 1);
  WriteCall(call, world(), row);
  row.set_status(skipped ? v1::STEP_STATUS_SKIPPED : v1::STEP_STATUS_PRECONDITION_STALE);
  row.set_message(Clipped(WhyStale(call, state_, predicted), kMaxMessageBytes));
  row.set_plan(progress_.plans - 1);
  WriteTime(moment_.now, *row.mutable_start_time());
  NoteFailure(v1::FAILURE_PRECONDITION_STALE,
              absl::StrCat("`", CallText(row), "` was not run: ", row.message()));
  Publish(std::move(row));

  if (skipped) return Succeed();
  if (thinks()) return ReplanOrEnd();
  if (!steps_remain()) return End();
  progress_.phase = Phase::kBetweenSteps;
  effects_.proceed = true;
  effects_.answer_within = spec_.measure_timeout;
}

void Run::DispatchBody(const Call& call, Changes predicted) {
  const Action& action = world().role().actions[call.action];
  auto dispatch = std::make_shared<Dispatch>();
  v1::Doubt& record = dispatch->record;
  record.set_run_id(spec_.header.id());
  record.set_step(progress_.finished_steps + 1);
  record.set_request_id(spec_.header.request_id());
  WriteCall(call, world(), record);
  record.set_idempotent(action.idempotent);
  WriteTime(moment_.now, *record.mutable_dispatch_time());
  for (const auto& [slot, value] : predicted) {
    if (value != state_.Get(slot)) dispatch->before.push_back({slot, state_.Get(slot)});
    if (world().VariableOf(slot).external) continue;
    (*record.mutable_predicted())[world().SlotName(slot)] = ToMessage(value);
  }
  dispatch->predicted = std::move(predicted);
  if (record.ByteSizeLong() > kMaxDispatchBytes) {
    return Abort(Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                       absl::StrCat("`", CallText(record), "` would assign over 1 MiB of state")));
  }
  if (const v1::Doubt* predecessor = FindPredecessor(record, moment_.doubts)) {
    record.set_idempotency_key(predecessor->idempotency_key());
    Record().forget_doubt = *predecessor;
  } else {
    record.set_idempotency_key(absl::StrCat(record.run_id(), "-", record.step()));
  }

  v1::RunAction& message = *Send().mutable_run_action();
  message.set_step(record.step());
  WriteCall(call, world(), message);
  message.set_idempotency_key(record.idempotency_key());
  WriteDuration(action.timeout, *message.mutable_timeout());
  *message.mutable_predicted() = record.predicted();

  Record().dispatch = {dispatch, &record};
  progress_.dispatch = std::move(dispatch);
  progress_.phase = Phase::kActing;
  effects_.answer_within = action.timeout;
}

void Run::BodyEnded(const v1::ActionResult& result, const Changes& report) {
  const Call& call = step_at_hand();
  const bool succeeded = result.outcome() == v1::OUTCOME_SUCCEEDED;
  const v1::Doubt& record = progress_.dispatch->record;
  v1::StepResult row =
      DispatchedRow(record, progress_.plans - 1,
                    succeeded ? v1::STEP_STATUS_EXECUTED : v1::STEP_STATUS_ACTION_FAILED);
  WriteDuration(moment_.now - ReadTime(record.dispatch_time()), *row.mutable_duration());
  row.set_message(Clipped(result.error(), kMaxMessageBytes));
  row.set_output(result.output());
  WriteDrift(progress_.dispatch->predicted, report, state_, row);
  ApplyReport(report);

  const std::string detail = row.message().empty() ? "" : absl::StrCat(": ", row.message());
  if (result.outcome() == v1::OUTCOME_UNKNOWN) {
    NoteFailure(v1::FAILURE_STEP_IN_DOUBT,
                absl::StrCat("the outcome of `", CallText(row), "` is unknown", detail));
    DoubtBody(std::move(row));
    return End();
  }

  Changes unmoved = std::exchange(progress_.dispatch, nullptr)->before;
  if (!succeeded) {
    NoteFailure(v1::FAILURE_ACTION_FAILED, absl::StrCat("`", CallText(row), "` failed", detail));
  }
  Publish(std::move(row));
  if (thinks() && !succeeded) {
    progress_.misses.Settle(state_);
    progress_.misses.Count(call, world().role());
    return ReplanOrEnd();
  }
  if (spec_.max_replans > 0) {
    const auto moved = [&](const Change& old) { return state_.Get(old.slot) != old.value; };
    unmoved.erase(std::remove_if(unmoved.begin(), unmoved.end(), moved), unmoved.end());
    progress_.misses.Suspect(call, std::move(unmoved));
  }
  Advance();
}

// Finishes the step at hand.
void Run::Publish(v1::StepResult row) {
  ++progress_.finished_steps;
  ++progress_.next;
  rows_.Add(row);
  *Send().mutable_step_result() = row;
  Record().steps.push_back(std::move(row));
}

void Run::DoubtBody(v1::StepResult row) {
  Record().keep_doubt = {.doubt = std::exchange(progress_.dispatch, nullptr)->record};
  row.set_status(v1::STEP_STATUS_IN_DOUBT);
  Publish(std::move(row));
}

}  // namespace surefoot
