#include "planner/runs/doubts.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/error.h"
#include "planner/runs/drift.h"
#include "planner/runs/history.h"
#include "planner/runs/start.h"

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
    default:
      return Error(v1::ERROR_REASON_INVALID_REQUEST,
                   "resolution must be EXECUTED, FAILED or NOT_RUN");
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
  return predicted;
}

// Makes sure that the report of an executed step covers all that the step assigns.
absl::Status Complete(Changes& report, const Changes& predicted, bool accept_prediction,
                      const World& world) {
  absl::flat_hash_set<Slot> reported;
  for (const Change& change : report) reported.insert(change.slot);
  std::vector<std::string> missing;
  for (const Change& change : predicted) {
    if (reported.contains(change.slot)) continue;
    missing.push_back(absl::StrCat("`", world.SlotName(change.slot), "`"));
    report.push_back(change);
  }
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

}  // namespace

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
    return kept.doubt.action() == dispatch.action() &&
           std::ranges::equal(kept.doubt.arguments(), dispatch.arguments());
  });
  return found == doubts.end() ? nullptr : &found->doubt;
}

absl::StatusOr<Resolved> ResolveDoubt(const v1::ResolveStepRequest& request, v1::StepResult row,
                                      std::span<const KeptDoubt> doubts, const State& state) {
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
  SUREFOOT_ASSIGN_OR_RETURN(Changes report, ReadAgentReport(request.state(), state.world()));
  RunRecords records;
  if (status == v1::STEP_STATUS_EXECUTED) {
    const Changes predicted = PredictionOf(kept->doubt, state.world());
    if (!request.keep_unreported()) {
      SUREFOOT_TRY(Complete(report, predicted, request.accept_prediction(), state.world()));
    }
    row.clear_drift();
    WriteDrift(predicted, report, state, row);
    records.forget_doubts.push_back(kept->doubt);
  } else {
    records.keep_doubts.push_back({.doubt = kept->doubt, .resolved = true});
  }
  row.set_status(status);
  row.set_resolved(true);
  row.set_message(Clipped(request.message(), kMaxMessageBytes));
  row.set_output(request.output());
  records.steps.push_back(row);
  return Resolved{std::move(row), std::move(report), std::move(records)};
}

}  // namespace surefoot
