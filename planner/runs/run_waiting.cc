// The part of the run machine that lets steps pass those that must wait, and waits when no step is
// left that can start.

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/times.h"
#include "planner/runs/effects.h"
#include "planner/runs/holdups.h"
#include "planner/runs/transition_builder.h"
#include "planner/runs/undone.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

// A waiting run measures again after a share of the time that it has waited, within these bounds.
constexpr double kShareOfWait = 0.25;
constexpr absl::Duration kLeastBetweenMeasures = absl::Milliseconds(50);
constexpr absl::Duration kMostBetweenMeasures = absl::Seconds(10);
constexpr int kMostPlansWhileWaiting = 100;

bool IsKeptVerdict(v1::Verdict verdict) {
  return verdict == v1::VERDICT_PLANNED || verdict == v1::VERDICT_ALREADY_HOLDS;
}

absl::Time EndOf(const v1::Wait& wait) { return ReadTime(wait.until()); }

}  // namespace

// The first step that need not wait. If there is none, `waits` has the reasons.
std::optional<size_t> TransitionBuilder::ChooseStep(std::vector<v1::Wait>& waits) const {
  const Run::Progress& progress = run_.progress;
  if (memory_.empty()) return progress.next;
  Holdups holdups(state(), memory_, now_);
  bool awaits_confirmation = false;
  const bool given = run_.itinerary->given;
  // Given steps keep their order, since whoever gave them may know of ties that the role does not.
  const size_t end = given ? progress.next + 1 : steps().size();
  for (size_t position = progress.next; position < end; ++position) {
    const Call& call = steps()[position];
    if (progress.Took(position) || holdups.Check(call)) continue;
    if (!given && PutsOffUndoing(position, holdups)) {
      holdups.Hold(call);
      continue;
    }
    // To replan would be of no use, as the planner does not see unconfirmed effects.
    if (spec_.max_replans > 0 && WhyUnsafeUntilConfirmed(call, state(), memory_) &&
        !IsStale(call, state(), Predict(call, state()))) {
      holdups.Hold(call);
      awaits_confirmation = true;
      continue;
    }
    return position;
  }
  waits = WaitsForEffects(!awaits_confirmation, world(), memory_);
  waits.insert(waits.end(), holdups.pauses().begin(), holdups.pauses().end());
  return std::nullopt;
}

// The parts that a step with this prediction undoes, of the goals that the plan keeps and of any
// conjunction.
std::vector<GoalPart> TransitionBuilder::UndoneBy(const Changes& predicted) const {
  std::vector<GoalPart> parts;
  const Itinerary& itinerary = *run_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const Goal& goal = goals()[itinerary.ranked_goals[rank]];
    const v1::Verdict verdict = itinerary.plan.goals(rank).verdict();
    if (IsKeptVerdict(verdict) || (IsConjunction(goal) && verdict != v1::VERDICT_INACTIVE)) {
      CollectUndone(goal, state(), predicted, parts);
    }
  }
  return parts;
}

// A step that undoes a goal passes no step that waits, awaits the answer to an observation, and
// does not take down what would then stay down for the length of a wait.
bool TransitionBuilder::PutsOffUndoing(size_t position, Holdups& holdups) const {
  const Call& call = steps()[position];
  if (!holdups.may_hold_any() && !holdups.holds_any()) return false;
  if (UndoneBy(Predict(call, state())).empty()) return false;
  // It may be on the way to a critical goal.
  const auto is_urgent = [&](const Goal& goal) {
    return goal.priority == Priority::kCritical && Truth(goal, state()).is_false();
  };
  if (std::ranges::any_of(goals(), is_urgent)) return false;
  if (holdups.holds_any() || holdups.awaits_observation()) return true;
  std::vector<const Call*> later;
  for (size_t next = position + 1; next < steps().size(); ++next) {
    if (!run_.progress.Took(next)) later.push_back(&steps()[next]);
  }
  return holdups.HoldsUpSequel(call, later);
}

// Requires something to wait for.
void TransitionBuilder::Wait(std::vector<v1::Wait> waits) {
  if (run_.unmeasured) return AskToMeasure();
  if (!run_.itinerary->given) {
    const State expected = ExpectedState(Expected::kPending, state(), memory_);
    const auto holds = [&](const Goal& goal) { return Truth(goal, expected).is_true(); };
    const auto& planned = run_.itinerary->plan.steps();
    const bool upkeep_remains =
        std::ranges::any_of(planned | std::views::drop(run_.progress.next), &v1::Step::upkeep);
    if (!upkeep_remains && AllGoalsHold() && std::ranges::all_of(goals(), holds)) {
      if (!LeavesInvariantBroken()) NoteFailure(v1::FAILURE_UNSPECIFIED, "");
      at_rest_ = true;
      return End();
    }
    // The plan took no account of a cooldown that began with one of its own steps.
    const auto is_unpriced = [&](const v1::Wait& wait) {
      return wait.kind() == v1::WAIT_KIND_PAUSE &&
             std::ranges::any_of(run_.progress.cooling,
                                 [&](const Call& call) { return NamesCall(wait, call, world()); });
    };
    if (std::ranges::any_of(waits, is_unpriced)) return ReplanFreely();
    // What others have changed meanwhile may have opened a way that needs no waiting.
    if (run_.progress.waited && run_.progress.disturbed && run_.plans < kMostPlansWhileWaiting) {
      return ReplanFreely();
    }
  }

  std::ranges::stable_sort(waits, {}, EndOf);
  const absl::Duration left = std::max(EndOf(waits.front()) - now_, absl::ZeroDuration());
  if (left > spec_.max_wait) {
    // A fresh plan may have something else to do meanwhile.
    if (spec_.served && has_moved() && run_.plans <= spec_.max_replans) return ReplanFreely();
    const bool retries = run_.failure == v1::FAILURE_ACTION_FAILED;
    NoteFailure(v1::FAILURE_WAITING, absl::StrCat("waiting for ", DescribeWait(waits.front()),
                                                  retries ? "; " + run_.failure_message : ""));
    waits_ = std::move(waits);
    at_rest_ = true;
    return End();
  }
  if (!run_.stop.ok()) return Interrupt(run_.stop);
  if (!run_.waiting_since) run_.waiting_since = now_;
  const absl::Duration interval = std::clamp((now_ - *run_.waiting_since) * kShareOfWait,
                                             kLeastBetweenMeasures, kMostBetweenMeasures);
  run_.progress.waited = true;
  run_.phase = Run::Phase::kWaiting;
  run_.agent_timer = SetTimer(std::min(left, interval));
}

// For a goal that does not hold. `expected` has what pending steps will assign.
bool TransitionBuilder::PendingStepsMayReach(int goal, const State& expected) const {
  const Scalar truth = Truth(goals()[goal], expected);
  return truth.is_true() || (!truth.known() && !AwaitedSlots(world(), memory_).empty());
}

}  // namespace surefoot
