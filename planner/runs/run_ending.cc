// The part of the run machine that judges goals, replans and writes the result.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

std::string QuotedList(const std::vector<std::string>& names) {
  return absl::StrCat("`", absl::StrJoin(names, "`, `"), "`");
}

}  // namespace

void TransitionBuilder::JudgeEmptyPlan() {
  if (run_.plans > 1) {
    // Nothing is left to try. That makes up for the last failure only if the run had an aim,
    // and has reached it all the same.
    const bool aimless = std::ranges::all_of(
        run_.pursuits, [](Run::Pursuit pursuit) { return pursuit == Run::Pursuit::kNone; });
    return aimless || !OpenPursuits().empty() ? End() : Succeed();
  }
  if (!thinks() || spec_.order.steps) return Succeed();

  const Itinerary& itinerary = *run_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::GoalVerdict& goal = itinerary.plan.goals(rank);
    if (Holds(goals()[itinerary.ranked_goals[rank]], state())) continue;
    const bool overtaken = goal.verdict() == v1::VERDICT_ALREADY_HOLDS;
    NoteFailure(v1::FAILURE_NO_PLAN,
                absl::StrCat("there is no plan for `", goal.name(), "`. ",
                             overtaken ? "It held when planning began." : goal.explanation()));
    return End();
  }
  Succeed();
}

// After the last step and its measurement.
void TransitionBuilder::JudgeGoals() {
  const std::vector<std::string> open = OpenPursuits();
  if (open.empty()) return Succeed();
  NoteFailure(v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION,
              absl::StrCat("the steps ran, but ", QuotedList(open),
                           open.size() == 1 ? " does not hold" : " do not hold"));
  ReplanOrEnd();
}

void TransitionBuilder::NoteFailure(v1::Failure failure, std::string message) {
  run_.failure = failure;
  run_.failure_message = std::move(message);
}

void TransitionBuilder::ReplanOrEnd() {
  if (run_.plans > spec_.max_replans) return End();
  if (!run_.stop.ok()) return Interrupt(run_.stop);
  // A write makes sure that the agent's last report met the instance as it is stored.
  if (run_.recorded) Record();
  run_.phase = Run::Phase::kPlanning;
  out_.plan = spec_.order;
  out_.plan->steps = nullptr;
  out_.plan->query.excluded = run_.misses.given_up();
}

void TransitionBuilder::Fail(v1::Failure failure, absl::string_view message, absl::Status status) {
  NoteFailure(failure, Clipped(message, kMaxMessageBytes));
  End(std::move(status));
}

void TransitionBuilder::Interrupt(const absl::Status& cause) {
  Fail(v1::FAILURE_INTERRUPTED, cause.message(), cause);
}

void TransitionBuilder::Succeed() {
  NoteFailure(v1::FAILURE_UNSPECIFIED, "");
  End();
}

// Every run ends here, with its last failure if it has one. Bodies that are out end in doubt.
// `status` is the stream's.
void TransitionBuilder::End(absl::Status status) {
  for (const auto& [step, dispatch] : std::exchange(run_.steps_out, {})) {
    v1::StepResult row = DispatchedRow(dispatch->record, plan_index(), v1::STEP_STATUS_IN_DOUBT);
    row.set_message(run_.failure_message);
    PublishDoubt(std::move(row), *dispatch);
  }
  run_.phase = Run::Phase::kEnded;
  v1::RunResult result;
  result.set_success(run_.failure == v1::FAILURE_UNSPECIFIED);
  result.set_failure(run_.failure);
  result.set_message(run_.failure_message);
  result.set_replans(plan_index());
  if (thinks() && !spec_.recovered) WriteThinkResult(result);

  const bool all_goals_hold = result.all_goals_hold();
  if (run_.recorded) RecordEnd(result, status);
  if (status.ok()) {
    if (!spec_.omit_final_state) WriteState(state(), *result.mutable_state());
    run_.rows.WriteTo(result);
    *Send().mutable_result() = std::move(result);
  }
  out_.ending = {.status = std::move(status),
                 .failure = run_.failure,
                 .message = run_.failure_message,
                 .steps = run_.steps_taken,
                 .replans = plan_index(),
                 .all_goals_hold = all_goals_hold,
                 .nothing_to_do = run_.itinerary && run_.itinerary->steps.empty(),
                 .idle = !run_.recorded};
}

void TransitionBuilder::RecordEnd(const v1::RunResult& result, const absl::Status& status) {
  RunRecords& records = Record();
  v1::Run& header = records.header.emplace(spec_.header);
  WriteTime(now_, *header.mutable_end_time());
  *header.mutable_result() = result;
  // Told to retry before anything was done, the agent should get a run and not a replay.
  if (run_.steps_taken == 0 && IsTransient(status)) header.clear_request_id();
  if (!header.request_id().empty() && !spec_.omit_final_state) {
    WriteState(state(), *records.final_state.emplace().mutable_state());
  }
}

void TransitionBuilder::WriteThinkResult(v1::RunResult& result) const {
  result.set_all_goals_hold(AllGoalsHold());
  if (!run_.itinerary) return;
  const Itinerary& itinerary = *run_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::GoalVerdict& verdict = itinerary.plan.goals(rank);
    const int goal = itinerary.ranked_goals[rank];
    const bool reached_earlier = verdict.verdict() == v1::VERDICT_ALREADY_HOLDS &&
                                 run_.pursuits[goal] == Run::Pursuit::kPlanned;
    v1::GoalOutcome& outcome = *result.add_goals();
    outcome.set_name(verdict.name());
    outcome.set_holds(Holds(goals()[goal], state()));
    outcome.set_verdict(reached_earlier ? v1::VERDICT_PLANNED : verdict.verdict());
    outcome.set_explanation(reached_earlier ? "An earlier plan of this run reached it."
                                            : verdict.explanation());
  }

  if (spec_.max_replans == 0) return;
  std::vector<std::string> given_up;
  for (const Call& call : run_.misses.given_up()) {
    WriteCall(call, world(), *result.add_given_up());
    given_up.push_back(world().CallName(call));
  }
  if (!result.success() && !given_up.empty()) {
    absl::StrAppend(result.mutable_message(), "; gave up on ", QuotedList(given_up));
  }
}

// The names of the goals that the run set out for, and that do not hold.
std::vector<std::string> TransitionBuilder::OpenPursuits() const {
  std::vector<std::string> open;
  for (size_t i = 0; i < goals().size(); ++i) {
    if (run_.pursuits[i] != Run::Pursuit::kNone && !Holds(goals()[i], state())) {
      open.push_back(goals()[i].name);
    }
  }
  return open;
}

bool TransitionBuilder::AllGoalsHold() const {
  return std::ranges::all_of(goals(), [&](const Goal& goal) { return Holds(goal, state()); });
}

}  // namespace surefoot
