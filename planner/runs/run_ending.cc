// The part of the run machine that judges goals, replans and writes the result.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/runs/run.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

std::string QuotedList(const std::vector<std::string>& names) {
  return absl::StrCat("`", absl::StrJoin(names, "`, `"), "`");
}

}  // namespace

void Run::JudgeEmptyPlan() {
  if (progress_.plans > 1) {
    // Nothing is left to try. That makes up for the last failure only if the run had an aim,
    // and has reached it all the same.
    const bool aimless = std::ranges::all_of(
        progress_.pursuits, [](Pursuit pursuit) { return pursuit == Pursuit::kNone; });
    return aimless || !OpenPursuits().empty() ? End() : Succeed();
  }
  if (!thinks() || spec_.order.steps) return Succeed();

  const Itinerary& itinerary = *progress_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::GoalVerdict& goal = itinerary.plan.goals(rank);
    if (Holds(goals()[itinerary.ranked_goals[rank]], state_)) continue;
    const bool overtaken = goal.verdict() == v1::VERDICT_ALREADY_HOLDS;
    NoteFailure(v1::FAILURE_NO_PLAN,
                absl::StrCat("there is no plan for `", goal.name(), "`. ",
                             overtaken ? "It held when planning began." : goal.explanation()));
    return End();
  }
  Succeed();
}

// After the last step and its measurement.
void Run::JudgeGoals() {
  const std::vector<std::string> open = OpenPursuits();
  if (open.empty()) return Succeed();
  NoteFailure(v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION,
              absl::StrCat("the steps ran, but ", QuotedList(open),
                           open.size() == 1 ? " does not hold" : " do not hold"));
  ReplanOrEnd();
}

void Run::NoteFailure(v1::Failure failure, std::string message) {
  progress_.failure = failure;
  progress_.failure_message = std::move(message);
}

void Run::ReplanOrEnd() {
  if (progress_.plans > spec_.max_replans) return End();
  if (!progress_.stop.ok()) return Abort(progress_.stop);
  progress_.phase = Phase::kPlanning;
  effects_.plan = spec_.order;
  effects_.plan->steps = nullptr;
  effects_.plan->query.excluded = progress_.misses.given_up();
}

// Ends the run wherever it stands, which leaves a body that is out in doubt.
void Run::Abandon(v1::Failure failure, const std::string& message, absl::Status close) {
  NoteFailure(failure, Clipped(message, kMaxMessageBytes));
  if (progress_.dispatch) {
    v1::StepResult row =
        DispatchedRow(progress_.dispatch->record, progress_.plans - 1, v1::STEP_STATUS_IN_DOUBT);
    row.set_message(progress_.failure_message);
    DoubtBody(std::move(row));
  }
  End(std::move(close));
}

void Run::Abort(const absl::Status& cause) {
  Abandon(v1::FAILURE_INTERRUPTED, std::string(cause.message()), cause);
}

void Run::Succeed() {
  NoteFailure(v1::FAILURE_UNSPECIFIED, "");
  End();
}

// Ends the run with the last failure, if there was one.
void Run::End(absl::Status close) {
  progress_.phase = Phase::kEnded;
  v1::RunResult result;
  result.set_success(progress_.failure == v1::FAILURE_UNSPECIFIED);
  result.set_failure(progress_.failure);
  result.set_message(progress_.failure_message);
  if (thinks()) WriteThinkResult(result);

  if (progress_.recorded) RecordEnd(result, close);
  if (close.ok()) {
    if (!spec_.omit_final_state) WriteState(state_, *result.mutable_state());
    rows_.WriteTo(result);
    *Send().mutable_result() = std::move(result);
  }
  effects_.close = {.status = std::move(close),
                    .failure = progress_.failure,
                    .message = progress_.failure_message,
                    .steps = progress_.finished_steps,
                    .replans = std::max(0, progress_.plans - 1)};
}

void Run::RecordEnd(const v1::RunResult& result, const absl::Status& close) {
  RunRecords& records = Record();
  v1::Run& header = records.header.emplace(spec_.header);
  WriteTime(moment_.now, *header.mutable_end_time());
  *header.mutable_result() = result;
  // Told to retry before anything was done, the agent should get a run and not a replay.
  if (progress_.finished_steps == 0 && IsTransient(close)) header.clear_request_id();
  if (!header.request_id().empty() && !spec_.omit_final_state) {
    WriteState(state_, *records.final_state.emplace().mutable_state());
  }
}

void Run::WriteThinkResult(v1::RunResult& result) const {
  result.set_all_goals_hold(AllGoalsHold());
  if (!progress_.itinerary) return;
  result.set_replans(progress_.plans - 1);
  const Itinerary& itinerary = *progress_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::GoalVerdict& verdict = itinerary.plan.goals(rank);
    const int goal = itinerary.ranked_goals[rank];
    const bool reached_earlier = verdict.verdict() == v1::VERDICT_ALREADY_HOLDS &&
                                 progress_.pursuits[goal] == Pursuit::kPlanned;
    v1::GoalOutcome& outcome = *result.add_goals();
    outcome.set_name(verdict.name());
    outcome.set_holds(Holds(goals()[goal], state_));
    outcome.set_verdict(reached_earlier ? v1::VERDICT_PLANNED : verdict.verdict());
    outcome.set_explanation(reached_earlier ? "An earlier plan of this run reached it."
                                            : verdict.explanation());
  }

  if (spec_.max_replans == 0) return;
  std::vector<std::string> given_up;
  for (const Call& call : progress_.misses.given_up()) {
    WriteCall(call, world(), *result.add_given_up());
    given_up.push_back(world().CallName(call));
  }
  if (!result.success() && !given_up.empty()) {
    absl::StrAppend(result.mutable_message(), "; gave up on ", QuotedList(given_up));
  }
}

// The names of the goals that the run set out for, and that do not hold.
std::vector<std::string> Run::OpenPursuits() const {
  std::vector<std::string> open;
  for (size_t i = 0; i < goals().size(); ++i) {
    if (progress_.pursuits[i] != Pursuit::kNone && !Holds(goals()[i], state_)) {
      open.push_back(goals()[i].name);
    }
  }
  return open;
}

bool Run::AllGoalsHold() const {
  return std::ranges::all_of(goals(), [&](const Goal& goal) { return Holds(goal, state_); });
}

}  // namespace surefoot
