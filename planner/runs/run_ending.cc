// The part of the run machine that judges goals, and ends the run.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/error.h"
#include "planner/base/times.h"
#include "planner/runs/doubts.h"
#include "planner/runs/effects.h"
#include "planner/runs/holdups.h"
#include "planner/runs/transition_builder.h"
#include "planner/runs/undone.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

bool HasUpkeep(const Role& role) {
  return std::ranges::any_of(role.actions,
                             [](const Action& action) { return !action.fulfills.empty(); });
}

// To a caller, a goal that needs an external change has no plan. A
// worker's instance just waits. Both are told for what.
void NoteWaits(bool served, Ending& ending, v1::RunResult& result) {
  const bool lacks_plan = ending.failure == v1::FAILURE_NO_PLAN ||
                          ending.failure == v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION;
  if (!lacks_plan || !ending.nothing_to_do || ending.waits.empty()) return;
  for (const v1::Wait& wait : ending.waits) {
    if (served || wait.kind() == v1::WAIT_KIND_EXTERNAL) *result.add_waits() = wait;
  }
  if (!served) return;
  ending.failure = v1::FAILURE_WAITING;
  result.set_failure(v1::FAILURE_WAITING);
}

}  // namespace

void TransitionBuilder::JudgeEmptyPlan() {
  if (!thinks() || run_.itinerary->given) return Succeed();
  const std::vector<int> open = OpenPursuits();
  if (!open.empty() && !memory_.empty()) {
    const State expected = ExpectedState(Expected::kPending, state(), memory_);
    std::vector<v1::Wait> waits = WaitsForEffects(true, world(), memory_);
    if (!waits.empty() &&
        std::ranges::any_of(open, [&](int goal) { return PendingStepsMayReach(goal, expected); })) {
      return Wait(std::move(waits));
    }
  }
  at_rest_ = true;

  // Nothing is left to try. That makes up for the last failure only if the run had an aim, has
  // reached it all the same, and leaves nothing broken.
  if (run_.plans > 1 && open.empty()) {
    const bool aimless = std::ranges::all_of(
        run_.pursuits, [](Run::Pursuit pursuit) { return pursuit == Run::Pursuit::kNone; });
    if (!LeavesInvariantBroken() && !aimless) NoteFailure(v1::FAILURE_UNSPECIFIED, "");
    return End();
  }
  if (run_.failure != v1::FAILURE_UNSPECIFIED) return End();

  const Itinerary& itinerary = *run_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::GoalVerdict& goal = itinerary.plan.goals(rank);
    if (IsMet(goals()[itinerary.ranked_goals[rank]])) continue;
    const bool overtaken =
        goal.verdict() == v1::VERDICT_ALREADY_HOLDS || goal.verdict() == v1::VERDICT_INACTIVE;
    NoteFailure(run_.plans > 1 ? v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION : v1::FAILURE_NO_PLAN,
                absl::StrCat("there is no plan for `", goal.name(), "`. ",
                             overtaken ? "It held when planning began." : goal.explanation()));
    break;
  }
  End();
}

// After the last step and its measurement.
void TransitionBuilder::JudgeGoals() {
  const std::vector<int> open = OpenPursuits();
  if (!run_.replanned_to_restore && open.empty() && LeftDownWhatNoPlanKeeps()) {
    run_.replanned_to_restore = true;
    NoteFailure(v1::FAILURE_UNSPECIFIED, "");
    return ReplanFreely();
  }
  if (open.empty()) return Succeed();
  if (!memory_.empty()) {
    const State expected = ExpectedState(Expected::kPending, state(), memory_);
    std::vector<v1::Wait> waits = WaitsForEffects(true, world(), memory_);
    // While nothing has changed, a new plan would have no more to offer than this one.
    const bool is_fresh = !has_moved() && !run_.progress.disturbed;
    const auto helped =
        std::ranges::count_if(open, [&](int goal) { return PendingStepsMayReach(goal, expected); });
    if (!waits.empty() && helped > 0 && (helped == std::ssize(open) || is_fresh || !may_replan())) {
      return Wait(std::move(waits));
    }
  }

  std::vector<std::string> names;
  bool critical_goal_opened = false;
  for (const int goal : open) {
    names.push_back(goals()[goal].name);
    critical_goal_opened |= std::ranges::count(run_.opened_goals, goal) > 0;
  }
  NoteFailure(
      critical_goal_opened ? v1::FAILURE_GOAL_BROKEN : v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION,
      absl::StrCat("the steps ran, but `", absl::StrJoin(names, "`, `"),
                   open.size() == 1 ? "` does not hold" : "` do not hold"));
  ReplanOrEnd();
}

// Whether the plan's steps have undone a part of a goal that it could not reach. A plan that is
// made now will bring that part back.
bool TransitionBuilder::LeftDownWhatNoPlanKeeps() const {
  const Itinerary& itinerary = *run_.itinerary;
  if (!run_.progress.undid || itinerary.given) return false;
  const std::vector<GoalPart> undone = UndoneParts(memory_);
  bool is_down = false;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::Verdict verdict = itinerary.plan.goals(rank).verdict();
    if (verdict == v1::VERDICT_PLANNED || verdict == v1::VERDICT_ALREADY_HOLDS) continue;
    ForEachUndonePart(goals()[itinerary.ranked_goals[rank]], undone, state(),
                      [&](const Expression& part, const Arguments& bound) {
                        is_down |= !Evaluate(part, state(), bound).is_true();
                      });
  }
  return is_down;
}

void TransitionBuilder::NoteFailure(v1::Failure failure, std::string message) {
  run_.failure = failure;
  run_.failure_message = std::move(message);
}

void TransitionBuilder::Fail(v1::Failure failure, absl::string_view message, absl::Status status) {
  NoteFailure(failure, Clipped(message, kMaxMessageBytes));
  End(std::move(status));
}

void TransitionBuilder::Interrupt(const absl::Status& cause) {
  Fail(v1::FAILURE_INTERRUPTED, cause.message(), cause);
}

// A worker's run first makes sure that a fresh plan has nothing more to do.
void TransitionBuilder::Succeed() {
  NoteFailure(v1::FAILURE_UNSPECIFIED, "");
  if (LeavesInvariantBroken() || !spec_.served) return End();
  const Role& role = world().role();
  const bool finished = role.finish && Evaluate(*role.finish, state()).is_true();
  if (finished || (!HasUpkeep(role) && AllGoalsHold())) {
    run_.progress.memory = memory_;
    run_.progress.moved = false;
    at_rest_ = true;
    return End();
  }
  const bool may_look_again = run_.plans <= spec_.max_replans && run_.stop.ok();
  return may_look_again ? ReplanFreely() : End();
}

// Every run ends here, with its last failure if it has one. Bodies that are out end in doubt.
// `status` is the stream's.
void TransitionBuilder::End(absl::Status status) {
  if (run_.cancelled) NoteFailure(v1::FAILURE_CANCELLED, kRunWasCancelled);
  for (const auto& [step, dispatch] : std::exchange(run_.steps_out, {})) {
    v1::StepResult row = DispatchedRow(dispatch->record, dispatch->plan, v1::STEP_STATUS_IN_DOUBT);
    row.set_message(run_.failure_message);
    PublishDoubt(std::move(row), *dispatch);
  }
  run_.phase = Run::Phase::kEnded;
  const bool all_goals_hold = !spec_.recovered && AllGoalsHold();
  v1::RunResult result = MakeResult(all_goals_hold);
  Ending& ending = out_.ending.emplace(Ending{.status = std::move(status),
                                              .failure = run_.failure,
                                              .message = result.message(),
                                              .steps = run_.steps_taken,
                                              .replans = run_.replans,
                                              .confirmed_step = run_.confirmed_step});
  if (!spec_.recovered && !spec_.brings_goals) {
    // With upkeep that waits, the instance needs its timer and its count of misses.
    ending.all_goals_hold = all_goals_hold && run_.failure != v1::FAILURE_WAITING;
    WriteOutlook(ending);
    NoteWaits(spec_.served, ending, result);
    if (ending.all_goals_hold && !memory_.empty() && FindFalseInvariant(state()) == nullptr) {
      TakeBackGiveUps(memory_);
    }
  }
  StoreMemory();
  ending.idle = !run_.recorded;

  if (run_.recorded) RecordEnd(result, ending.status);
  if (ending.status.ok()) {
    if (!spec_.omit_final_state) WriteState(state(), *result.mutable_state());
    run_.rows.WriteTo(result);
    *Send().mutable_result() = std::move(result);
  }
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

// The goals that the run set out for, and that do not hold.
std::vector<int> TransitionBuilder::OpenPursuits() const {
  std::vector<int> open;
  for (int goal = 0; goal < std::ssize(goals()); ++goal) {
    if (run_.pursuits[goal] >= Run::Pursuit::kUpkeep && !IsMet(goals()[goal])) {
      open.push_back(goal);
    }
  }
  return open;
}

bool TransitionBuilder::AllGoalsHold() const {
  return std::ranges::all_of(goals(), [&](const Goal& goal) { return IsMet(goal); });
}

}  // namespace surefoot
