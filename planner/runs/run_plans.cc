// The part of the run machine that orders plans, and follows what their steps find out.

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/runs/effects.h"
#include "planner/runs/remembering.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// Replans that are free follow from something that a step did, so only a run that goes round in
// circles comes near this.
constexpr int kMaxPlans = 10'000;
constexpr size_t kMaxQuotedValueBytes = 80;

Value AssumedFor(Slot slot, std::span<const Change> assumed) {
  const auto found = std::ranges::find(assumed, slot, &Change::slot);
  return found == assumed.end() ? Value() : found->value;
}

void AssumeWhereUnknown(std::span<const Change> assumed, State& state) {
  for (const auto& [slot, value] : assumed) {
    if (!state.Get(slot).known()) state.Set(slot, value);
  }
}

}  // namespace

void TransitionBuilder::OrderPlan(std::shared_ptr<const std::vector<Call>> steps) {
  run_.phase = Run::Phase::kPlanning;
  PlanOrder& order = out_.plan.emplace(spec_.order);
  order.steps = std::move(steps);
  order.query.excluded = GivenUp();
  run_.ground.ordered = run_.ground.current;
  if (run_.ground.ordered) order.query.goals = run_.ground.ordered;
  Recall(memory_, state(), now_, order.query);
  // Such a run ends at a failed body, so one bad parcel would stop the others in run after run.
  if (spec_.max_replans == 0 && run_.ground.current) {
    order.query.troubled = ObjectsOfOpenAttempts(memory_, world());
  }

  Run::Progress& progress = run_.progress;
  progress.unrepeated = progress.memory = memory_;
  progress.moved = progress.disturbed = progress.waited = progress.undid = false;
  progress.lost_objects = false;
  progress.cooling.clear();
  progress.opened.clear();
  progress.awaited.clear();
  if (order.steps || !thinks()) return;
  for (const Slot slot : order.query.awaited) progress.awaited.push_back({slot, Value()});
}

void TransitionBuilder::AdoptPlan(std::shared_ptr<const Itinerary> itinerary) {
  TakeOnGoals(*itinerary);
  Run::Progress& progress = run_.progress;
  for (auto& [slot, value] : progress.awaited) value = AssumedFor(slot, itinerary->assumed);
  progress.next = 0;
  progress.taken_ahead.clear();
  progress.last.reset();
  forecast_.reset();
  *Send().mutable_plan() = itinerary->plan;
  run_.itinerary = std::move(itinerary);
  ++run_.plans;
  if (run_.recorded) RecordPlan();
}

// After a failure, which has been noted, or for a goal that has opened.
void TransitionBuilder::ReplanOrEnd() {
  if (!may_replan() || run_.cancelled) return End();
  ++run_.replans;
  Replan();
}

// For when nothing went wrong, but there is news that the plan did not have.
void TransitionBuilder::ReplanFreely() {
  if (run_.plans < kMaxPlans) return Replan();
  Fail(v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION,
       absl::StrCat("the run has made ", kMaxPlans, " plans without coming to an end"));
}

void TransitionBuilder::Replan() {
  if (!run_.stop.ok()) return Interrupt(run_.stop);
  // The plan that is given up must be stored before the next takes its place. The write also makes
  // sure that the agent's last report met the instance as it is stored.
  Record();
  run_.alarm = nullptr;
  OrderPlan(nullptr);
}

// For the step that has just succeeded.
void TransitionBuilder::AwaitObservations(const Dispatch& dispatch) {
  Run::Progress& progress = run_.progress;
  if (dispatch.observed.empty() || !thinks() || run_.itinerary->given || !progress.last) return;
  const std::vector<std::vector<Change>>& assumed = run_.itinerary->assumed_by_step;
  for (const Slot slot : dispatch.observed) {
    if (instance_.state.Get(slot).known() && state().Get(slot) == instance_.state.Get(slot) &&
        (assumed.empty() || !AssumedFor(slot, assumed[*progress.last]).known())) {
      continue;  // It was no news to the plan.
    }
    progress.awaited.push_back(
        {slot, assumed.empty() ? Value() : AssumedFor(slot, assumed[*progress.last])});
  }
}

// Takes note of the observations that have come, or never will. Returns whether the plan goes on.
bool TransitionBuilder::FollowObservations() {
  const std::vector<Slot> pending = AwaitedSlots(world(), memory_);
  const auto is_pending = [&](const Change& awaited) {
    return !state().Get(awaited.slot).known() && std::ranges::binary_search(pending, awaited.slot);
  };
  const auto is_missing = [&](const Change& awaited) {
    return !state().Get(awaited.slot).known() && !is_pending(awaited);
  };
  std::vector<Change>& awaited = run_.progress.awaited;
  // A sensor may yet show what the body did not report.
  if (run_.unmeasured && std::ranges::any_of(awaited, is_missing)) {
    AskToMeasure();
    return false;
  }

  std::optional<Slot> surprise;
  bool observed_before = false;
  for (const Change& change : awaited) {
    if (is_pending(change)) continue;
    observed_before |= !run_.observed.Write().insert(change.slot).second;
    const Value& value = state().Get(change.slot);
    // Of json data, a plan assumes only that it is known.
    const bool differs = !value.known() || (!value.is_json() && value != change.value);
    if (!surprise && differs) surprise = change.slot;
  }
  std::erase_if(awaited, std::not_fn(is_pending));
  if (!surprise || RestOfPlanWorks()) return true;

  const Value& value = state().Get(*surprise);
  NoteFailure(v1::FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION,
              absl::StrCat("the plan does not work now that `", world().SlotName(*surprise),
                           value.known() ? "` is " : "` has stayed ",
                           Clipped(ToString(value), kMaxQuotedValueBytes)));
  observed_before ? ReplanOrEnd() : ReplanFreely();
  return false;
}

bool TransitionBuilder::RestOfPlanWorks() const {
  const Itinerary& itinerary = *run_.itinerary;
  State expected = ExpectedState(Expected::kPending, state(), memory_);
  AssumeWhereUnknown(run_.progress.awaited, expected);
  for (size_t position = run_.progress.next; position < steps().size(); ++position) {
    if (run_.progress.Took(position)) continue;
    const Call& call = steps()[position];
    const Changes predicted = Predict(call, expected);
    if (IsStale(call, expected, predicted)) return false;
    const Changes forgotten = Forgotten(call, expected);
    expected.Apply(predicted);
    expected.Apply(forgotten);
    if (!itinerary.assumed_by_step.empty()) {
      AssumeWhereUnknown(itinerary.assumed_by_step[position], expected);
    }
  }
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    if (itinerary.plan.goals(rank).verdict() == v1::VERDICT_PLANNED &&
        !Truth(goals()[itinerary.ranked_goals[rank]], expected).is_true()) {
      return false;
    }
  }
  return true;
}

bool TransitionBuilder::KnowsAllItObserves(const Call& call) const {
  return !ActionOf(call).observes.empty() &&
         std::ranges::all_of(Observed(call, state()),
                             [&](Slot slot) { return state().Get(slot).known(); });
}

}  // namespace surefoot
