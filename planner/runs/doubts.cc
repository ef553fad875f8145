#include "planner/runs/doubts.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/error.h"
#include "planner/runs/attempts.h"
#include "planner/runs/drift.h"
#include "planner/runs/effects.h"
#include "planner/runs/history.h"
#include "planner/runs/misses.h"
#include "planner/runs/remembering.h"
#include "planner/runs/start.h"
#include "planner/runs/suspensions.h"
#include "planner/runs/undone.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/rounding.h"

namespace surefoot {
namespace {

absl::StatusOr<v1::StepStatus> StatusFor(v1::Resolution resolution) {
  switch (resolution) {
    case v1::RESOLUTION_EXECUTED:
      return v1::STEP_STATUS_EXECUTED;
    case v1::RESOLUTION_FAILED:
      return v1::STEP_STATUS_ACTION_FAILED;
    case v1::RESOLUTION_NOT_RUN:
      return v1::STEP_STATUS_NOT_RUN;
    case v1::RESOLUTION_STOPPED:
      return v1::STEP_STATUS_STOPPED;
    default:
      return Error(v1::ERROR_REASON_INVALID_REQUEST,
                   "resolution must be EXECUTED, FAILED, NOT_RUN or STOPPED");
  }
}

// The doubt's prediction, less any value for which a newer version of the role has no place.
Changes PredictionOf(const v1::Doubt& doubt, const World& world) {
  Changes predicted;
  for (const auto& entry : doubt.predicted()) {
    StateMap one;
    one.insert(entry);
    if (absl::StatusOr<Changes> read = ReadAgentReport(one, world); read.ok()) {
      predicted.push_back(std::move(read->front()));
    }
  }
  std::ranges::sort(predicted, {}, &Change::slot);
  return predicted;
}

// The slot's value before the step. A doubt of the first schema does not have it.
Value ValueBefore(const v1::Doubt& doubt, Slot slot, const State& state) {
  const auto found = doubt.before().find(state.world().SlotName(slot));
  if (found == doubt.before().end()) return state.Get(slot);
  return state.world().Fit(slot, StoredValue(found->second)).value_or(Value());
}

// Makes sure that the report of an executed step covers all that the step assigns. A prediction
// gives way to a value that was reported after it was made.
absl::Status Complete(Changes& report, const v1::Doubt& doubt, bool accept_prediction,
                      const State& state) {
  const World& world = state.world();
  absl::flat_hash_set<Slot> reported;
  for (const Change& change : report) reported.insert(change.slot);
  std::vector<std::string> missing;
  for (const Change& change : PredictionOf(doubt, world)) {
    if (reported.contains(change.slot)) continue;
    missing.push_back(absl::StrCat("`", world.SlotName(change.slot), "`"));
    if (ValueBefore(doubt, change.slot, state) == state.Get(change.slot)) report.push_back(change);
  }
  std::ranges::sort(report, {}, &Change::slot);
  if (missing.empty() || accept_prediction) return absl::OkStatus();
  std::ranges::sort(missing);
  return Error(v1::ERROR_REASON_INVALID_REQUEST,
               absl::StrCat("to resolve the step as executed, report ",
                            absl::StrJoin(missing, ", "), " or accept the prediction"));
}

absl::Status Contradiction(const v1::StepResult& row, absl::string_view fact) {
  return Error(v1::ERROR_REASON_RESOLUTION_CONFLICT,
               absl::StrCat("step ", row.step(), ", `", CallText(row), "`, ", fact));
}

// Takes a doubted step's outcome into the state and the memory, as its run would have.
class LateOutcome {
 public:
  LateOutcome(const v1::Doubt& doubt, const DoubtFacts& instance, Resolved& out)
      : instance_(instance),
        state_(instance.state),
        goals_(instance.goals != nullptr ? *instance.goals : state_.world().role().goals),
        call_(TryFindCall(doubt, state_.world())),
        dispatch_(RebuildDispatch(doubt, out.row.plan(), state_)),
        out_(out) {
    for (const Goal& goal : GroundGoals(goals_, state_.world())) {
      CollectUndone(goal, state_, dispatch_.predicted, dispatch_.undoes);
    }
  }

  void Executed(Changes report) {
    if (call_) RoundToPrediction(*call_, state_, dispatch_.predicted, report);
    out_.row.clear_drift();
    WriteDrift(dispatch_, report, state_, out_.row);
    Apply(WithForgotten(dispatch_, std::move(report)));
    const std::string& key = dispatch_.record.idempotency_key();
    if (!call_) {
      RetireKey(key, out_.memory);
    } else if (!RememberExecution(dispatch_, instance_.state, state_, instance_.now, out_.memory)) {
      MarkPending(FindAttempt(key, out_.memory)->record->attempt(), out_.row);
    }
    Reconcile(state_, goals_, out_.memory);
  }

  void NotExecuted(const v1::ResolveStepRequest& request, Changes report) {
    const bool failed = request.resolution() == v1::RESOLUTION_FAILED;
    const bool ran = request.resolution() != v1::RESOLUTION_NOT_RUN;
    if (!ran) call_.reset();  // A body that never ran is to blame for nothing.
    Apply(std::move(report));
    if (ran) RememberUndone(dispatch_.undoes, out_.memory);
    if (failed && request.new_key()) {
      RetireKey(dispatch_.record.idempotency_key(), out_.memory);
    } else {
      KeepKey(dispatch_, instance_.state, instance_.now, out_.memory);
    }
    Reconcile(state_, goals_, out_.memory);
    if (!call_) return;
    const v1::Doubt& doubt = dispatch_.record;
    if (failed) {
      const std::string& message = request.message();
      CountMiss({.call = *call_,
                 .reason = absl::StrCat("it failed", message.empty() ? "" : ": ", message),
                 .give_up = request.give_up()});
    } else if (!doubt.idempotent() && doubt.timed_out()) {
      // Or it would be tried for ever. An idempotent one was counted when it timed out.
      CountMiss({.call = *call_, .reason = "it was stopped by its timeout"});
    }
  }

 private:
  void CountMiss(const Miss& miss) {
    StartBackoff(miss, state_.world(), instance_.now, out_.memory);
    if (dispatch_.record.served()) CountSharedMiss(miss, state_.world(), out_.memory);
  }

  void Apply(Changes report) {
    state_.Apply(report);
    out_.state = std::move(report);
    if (!call_) return;
    const Movement movement = {.before = instance_.state, .after = state_, .changes = out_.state};
    for (const BrokenInvariant& broken : FindBrokenInvariants(movement, dispatch_.predicted)) {
      if (broken.unpredicted) {
        Suspend(dispatch_.record.action(), broken, state_.world(), instance_.now, out_.memory);
      }
    }
  }

  const DoubtFacts& instance_;
  State state_;
  const std::vector<Goal>& goals_;
  std::optional<Call> call_;
  Dispatch dispatch_;
  Resolved& out_;
};

}  // namespace

Dispatch RebuildDispatch(const v1::Doubt& doubt, int plan, const State& state) {
  const World& world = state.world();
  Dispatch dispatch = {.record = doubt, .plan = plan};
  const std::optional<Call> call = TryFindCall(doubt, world);
  if (!call) return dispatch;
  Changes predicted = PredictionOf(doubt, world);
  for (Change& change : Predict(*call, state)) {
    if (world.VariableOf(change.slot).external) predicted.push_back(std::move(change));
  }
  std::ranges::sort(predicted, {}, &Change::slot);
  Expect(*call, std::move(predicted), state, dispatch);
  for (auto& [slot, value] : dispatch.before) value = ValueBefore(doubt, slot, state);
  return dispatch;
}

v1::StepResult DispatchedRow(const v1::Doubt& dispatch, int plan, v1::StepStatus status) {
  v1::StepResult row;
  row.set_step(dispatch.step());
  row.set_action(dispatch.action());
  *row.mutable_arguments() = dispatch.arguments();
  row.set_status(status);
  row.set_plan(plan);
  *row.mutable_start_time() = dispatch.dispatch_time();
  row.set_idempotency_key(dispatch.idempotency_key());
  return row;
}

absl::Status CheckNoBlockingDoubt(std::span<const KeptDoubt> doubts) {
  for (const auto& [doubt, resolved] : doubts) {
    if (resolved || doubt.idempotent()) continue;
    return Error(v1::ERROR_REASON_STEP_IN_DOUBT,
                 absl::StrCat("nobody knows whether `", CallText(doubt), "` ran as step ",
                              doubt.step(), " of run ", doubt.run_id(),
                              "; find out, and call ResolveStep with EXECUTED, FAILED or NOT_RUN"),
                 {{"run_id", doubt.run_id()}, {"step", absl::StrCat(doubt.step())}});
  }
  return absl::OkStatus();
}

const v1::Doubt* FindPredecessor(const v1::Doubt& dispatch, std::span<const KeptDoubt> doubts) {
  const auto found = std::ranges::find_if(doubts, [&](const KeptDoubt& kept) {
    const std::string& key = dispatch.idempotency_key();
    return key.empty() ? SameCall(kept.doubt, dispatch) : kept.doubt.idempotency_key() == key;
  });
  return found == doubts.end() ? nullptr : &found->doubt;
}

absl::StatusOr<Resolved> ResolveDoubt(const v1::ResolveStepRequest& request, v1::StepResult row,
                                      const DoubtFacts& instance) {
  const std::span<const KeptDoubt> doubts = instance.doubts;
  SUREFOOT_ASSIGN_OR_RETURN(const v1::StepStatus status, StatusFor(request.resolution()));
  if (request.accept_prediction() && request.keep_unreported()) {
    return Error(v1::ERROR_REASON_INVALID_REQUEST,
                 "choose one of accept_prediction and keep_unreported");
  }
  if (row.status() == status) return Resolved{.row = std::move(row)};
  if (row.status() != v1::STEP_STATUS_IN_DOUBT) {
    return Contradiction(row, absl::StrCat("is already recorded as ", StatusText(row.status())));
  }
  const auto kept = std::ranges::find_if(doubts, [&](const KeptDoubt& candidate) {
    return candidate.doubt.run_id() == request.run_id() && candidate.doubt.step() == row.step();
  });
  if (kept == doubts.end()) {
    return Contradiction(row, "is idempotent, and a later run has dispatched it again");
  }

  SUREFOOT_TRY(CheckOutput(request.output()));
  const World& world = instance.state.world();
  SUREFOOT_ASSIGN_OR_RETURN(Changes report, ReadAgentReport(request.state(), world));
  if (status == v1::STEP_STATUS_EXECUTED && !request.keep_unreported()) {
    SUREFOOT_TRY(Complete(report, kept->doubt, request.accept_prediction(), instance.state));
  }
  row.set_status(status);
  row.set_resolved(true);
  row.set_message(Clipped(request.message(), kMaxMessageBytes));
  row.set_output(request.output());
  Resolved resolved = {.row = std::move(row), .memory = instance.memory};
  LateOutcome outcome(kept->doubt, instance, resolved);
  if (status == v1::STEP_STATUS_EXECUTED) {
    outcome.Executed(std::move(report));
  } else {
    outcome.NotExecuted(request, std::move(report));
  }
  resolved.records = {.steps = {resolved.row}, .forget_doubts = {kept->doubt}};
  return resolved;
}

}  // namespace surefoot
