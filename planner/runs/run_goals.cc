// The part of the run machine that follows its goals: as objects bring and take them, as the
// instance sets out for them, and as they open.

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "planner/runs/effects.h"
#include "planner/runs/footprint.h"
#include "planner/runs/transition_builder.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

bool IsCriticalGoal(const Goal& goal) { return goal.priority == Priority::kCritical; }

bool MayBeTurnedBy(const Goal& goal, const Changes& changes) {
  return MentionsAny(goal.condition, changes) || (goal.when && MentionsAny(*goal.when, changes));
}

// Within a run, an object that comes back under an old name has a new id, and so new goals.
using GoalKey = std::pair<int, Arguments>;
GoalKey KeyOf(const Goal& goal) { return {goal.position, goal.objects}; }

absl::flat_hash_map<GoalKey, int> PlacesOf(const std::vector<Goal>& goals) {
  absl::flat_hash_map<GoalKey, int> places;
  places.reserve(goals.size());
  for (int index = 0; index < std::ssize(goals); ++index) places[KeyOf(goals[index])] = index;
  return places;
}

}  // namespace

// Every event begins with this.
void TransitionBuilder::RegroundGoals() {
  Run::GroundGoals& ground = run_.ground;
  if (ground.world == state().shared_world() || AreGround(declared_goals())) return;
  ground.world = state().shared_world();
  const auto earlier = std::exchange(ground.current, std::make_shared<const std::vector<Goal>>(
                                                         GroundGoals(declared_goals(), world())));
  if (earlier == nullptr) {
    ground.numbered = ground.current;
    return;
  }
  NumberGoals(*ground.numbered);
  const auto known = PlacesOf(*earlier);
  for (int index = 0; index < std::ssize(goals()); ++index) {
    if (!known.contains(KeyOf(goals()[index]))) arrived_goals_.push_back(index);
  }
}

// Gives the current goals the numbers that they have in `model`.
void TransitionBuilder::NumberGoals(const std::vector<Goal>& model) {
  std::vector<Goal> numbered;
  numbered.reserve(model.size());
  for (const Goal& goal : model) {
    numbered.push_back({.name = goal.name,
                        .condition = {.constant = Value::Bool(true)},
                        .position = goal.position,
                        .objects = goal.objects});
  }
  auto places = PlacesOf(model);
  for (const Goal& goal : *run_.ground.current) {
    const auto [place, is_new] = places.try_emplace(KeyOf(goal), numbered.size());
    (is_new ? numbered.emplace_back() : numbered[place->second]) = goal;
  }

  const auto earlier = std::exchange(
      run_.ground.numbered, std::make_shared<const std::vector<Goal>>(std::move(numbered)));
  const auto pursuits = std::exchange(run_.pursuits, {});
  run_.pursuits.resize(goals().size());
  for (size_t index = 0; index < earlier->size(); ++index) {
    const auto place = places.find(KeyOf((*earlier)[index]));
    if (place != places.end()) run_.pursuits[place->second] = pursuits[index];
  }
  for (std::vector<int>* indexes : {&run_.opened_goals, &run_.progress.opened}) {
    std::erase_if(*indexes, [&](int index) { return !places.contains(KeyOf((*earlier)[index])); });
    for (int& index : *indexes) index = places.at(KeyOf((*earlier)[index]));
  }
}

// Notes what the plan that is being adopted does about each goal.
void TransitionBuilder::TakeOnGoals(const Itinerary& itinerary) {
  if (run_.ground.ordered != run_.ground.numbered) NumberGoals(*run_.ground.ordered);
  for (const int goal : itinerary.upkeep_goals) {
    run_.pursuits[goal] = std::max(run_.pursuits[goal], Run::Pursuit::kUpkeep);
  }
  bool has_new_goal = false;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const v1::Verdict verdict = itinerary.plan.goals(rank).verdict();
    const int goal = itinerary.ranked_goals[rank];
    Run::Pursuit& pursuit = run_.pursuits[goal];
    // To the planner, what a pending step will bring about holds already.
    const bool counted_on =
        verdict == v1::VERDICT_ALREADY_HOLDS && !memory_.empty() && !IsMet(goals()[goal]) &&
        PendingStepsMayReach(goal, ExpectedState(Expected::kPending, state(), memory_));
    if (verdict == v1::VERDICT_PLANNED || counted_on) {
      has_new_goal |= pursuit == Run::Pursuit::kNone;
      pursuit = Run::Pursuit::kPlanned;
    } else if (verdict == v1::VERDICT_DEFERRED && pursuit == Run::Pursuit::kPlanned &&
               std::ranges::count(run_.opened_goals, goal) == 0) {
      pursuit = Run::Pursuit::kSetAside;
    }
  }
  if (has_new_goal && run_.plans > 0) ++run_.onward_plans;
}

const Commitments& TransitionBuilder::commitments() const {
  if (!commitments_ || !commitments_->AreThoseOf(memory_)) commitments_.emplace(memory_);
  return *commitments_;
}

Scalar TransitionBuilder::Truth(const Goal& goal, const State& in) const {
  return goal.when ? commitments().Truth(goal, in) : Evaluator(in, {}).Evaluate(goal.condition);
}

// With each dispatch, so that it costs no write, and a plan that is never begun binds to nothing.
void TransitionBuilder::CommitToPlannedGoals() {
  const auto has_when = [](const Goal& goal) { return goal.when.has_value(); };
  if (std::ranges::none_of(declared_goals(), has_when)) return;
  const Commitments& earlier = commitments();
  const Itinerary& itinerary = *run_.itinerary;
  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const Goal& goal = goals()[itinerary.ranked_goals[rank]];
    if (itinerary.plan.goals(rank).verdict() != v1::VERDICT_PLANNED || !goal.when) continue;
    if (!earlier.Has(goal.name) && earlier.IsActive(goal, state()) && !Holds(goal, state())) {
      Commit(goal, memory_);
    }
  }
}

// Whether the run would do anything about the goal's opening.
bool TransitionBuilder::WatchesGoal(const Goal& goal) const {
  return thinks() && (IsCriticalGoal(goal) || (may_replan() && goals().size() > 1));
}

void TransitionBuilder::JudgeNewObjects() {
  const auto is_open = [&](int index) {
    return WatchesGoal(goals()[index]) && Truth(goals()[index], state()).is_false();
  };
  for (const int index : std::exchange(arrived_goals_, {})) {
    if (is_open(index)) Open(index, state(), "has come with a new object");
  }
  // A goal such as `all(…)` is about the new objects too.
  const State* const previous = instance_.previous;
  if (previous == nullptr || &previous->world() == &world()) return;
  State widened = *previous;
  widened.MoveTo(state().shared_world());
  for (int index = 0; index < std::ssize(goals()); ++index) {
    const Goal& goal = goals()[index];
    if (is_open(index) && Truth(goal, *previous).is_true() && !Truth(goal, widened).is_true()) {
      Open(index, state(), "no longer holds");
    }
  }
}

void TransitionBuilder::JudgeOpenings(const Movement& movement) {
  for (int index = 0; index < std::ssize(goals()); ++index) {
    const Goal& goal = goals()[index];
    if (!WatchesGoal(goal) || !MayBeTurnedBy(goal, movement.changes)) continue;
    if (!Truth(goal, movement.after).is_false()) continue;
    const Scalar before = Truth(goal, movement.before);
    if (before.is_false() || PlanAccountsFor(index)) continue;
    if (!before.known()) {
      if (!AnswersObservation(goal, movement.changes))
        Open(index, movement.after, "has turned out not to hold");
    } else {
      Open(index, movement.after,
           commitments().IsActive(goal, movement.before) ? "no longer holds" : "has become active");
    }
  }
}

// The run follows such an answer by the rules of observing, and plans again for free if it must.
bool TransitionBuilder::AnswersObservation(const Goal& goal, const Changes& changes) const {
  Changes answers;
  for (const Change& awaited : run_.progress.awaited) {
    if (FindChange(changes, awaited.slot) != nullptr) answers.push_back(awaited);
  }
  return MayBeTurnedBy(goal, answers);
}

// `how` follows the goal's name.
void TransitionBuilder::Open(int goal, const State& in, const char* how) {
  run_.progress.opened.push_back(goal);
  if (!IsCriticalGoal(goals()[goal])) return;
  run_.pursuits[goal] = std::max(run_.pursuits[goal], Run::Pursuit::kUpkeep);
  if (std::ranges::count(run_.opened_goals, goal) == 0) run_.opened_goals.push_back(goal);
  std::string message = absl::StrCat("the critical goal `", goals()[goal].name, "` ", how);
  if (!BodiesWillReach(goals()[goal], in)) StopBodies(message);
  Raise(v1::FAILURE_GOAL_BROKEN, std::move(message));
}

// By the ranks that the goals have now. Given steps are followed to their end.
bool TransitionBuilder::OpenedGoalOutranksPlan() const {
  const Itinerary& itinerary = *run_.itinerary;
  if (run_.progress.opened.empty() || itinerary.given) return false;
  const auto rank_of = [&](int index) {
    const Goal& goal = goals()[index];
    return std::tuple(goal.priority, -UtilityOf(goal, Evaluator(state(), {})), goal.position,
                      index);
  };
  std::vector<int> opened = run_.progress.opened;
  std::erase_if(opened, [&](int goal) { return !Truth(goals()[goal], state()).is_false(); });
  if (opened.empty()) return false;
  std::ranges::sort(opened);
  const auto best = rank_of(std::ranges::min(opened, {}, rank_of));
  const auto comes_first = [&](int goal) {
    return !std::ranges::binary_search(opened, goal) && rank_of(goal) < best;
  };

  for (int rank = 0; rank < itinerary.plan.goals_size(); ++rank) {
    const int goal = itinerary.ranked_goals[rank];
    if (itinerary.plan.goals(rank).verdict() == v1::VERDICT_PLANNED && !IsMet(goals()[goal]) &&
        comes_first(goal)) {
      return false;
    }
  }
  auto upkeep_goal = itinerary.upkeep_goals.begin();
  for (int position = 0; upkeep_goal != itinerary.upkeep_goals.end(); ++position) {
    if (!itinerary.plan.steps(position).upkeep()) continue;
    if (!run_.progress.Took(position) && comes_first(*upkeep_goal)) return false;
    ++upkeep_goal;
  }
  return true;
}

// A critical goal that the plan's steps should have reached by now, and have not; or null.
const Goal* TransitionBuilder::FindMissedCriticalGoal() const {
  if (!run_.progress.last || !run_.itinerary->origin) return nullptr;
  for (int index = 0; index < std::ssize(goals()); ++index) {
    const Goal& goal = goals()[index];
    if (!IsCriticalGoal(goal) || run_.pursuits[index] < Run::Pursuit::kUpkeep) continue;
    if (Truth(goal, state()).is_false() && Holds(goal, forecast().now) &&
        !PendingStepsMayReach(index, ExpectedState(Expected::kPending, state(), memory_))) {
      return &goal;
    }
  }
  return nullptr;
}

// It is seldom asked, so the plan is simulated only then.
const TransitionBuilder::Forecast& TransitionBuilder::forecast() const {
  if (forecast_) return *forecast_;
  const Itinerary& itinerary = *run_.itinerary;
  const Run::Progress& progress = run_.progress;
  State predicted = itinerary.origin.value();
  predicted.MoveTo(state().shared_world());
  State before_last = predicted;
  const size_t end = progress.taken_ahead.empty() ? progress.next : steps().size();
  for (size_t position = 0; position < end; ++position) {
    if (!progress.Took(position)) continue;
    if (position == progress.last) before_last = predicted;
    predicted.Apply(Predict(steps()[position], predicted));
    if (itinerary.assumed_by_step.empty()) continue;
    for (const auto& [slot, value] : itinerary.assumed_by_step[position]) {
      predicted.Set(slot, value);
    }
  }
  return forecast_.emplace(Forecast{std::move(before_last), std::move(predicted)});
}

// Whether the plan predicted that the goal is false now, or its last step was planned for the goal.
bool TransitionBuilder::PlanAccountsFor(int goal) const {
  if (!run_.itinerary || !run_.itinerary->origin || goal >= run_.itinerary->plan.goals_size()) {
    return false;
  }
  const Goal& watched = goals()[goal];
  const Scalar now = Truth(watched, forecast().now);
  if (now.is_false()) return true;
  if (!run_.progress.last) return false;
  const Scalar before = Truth(watched, forecast().before_last);
  return before.is_false() || (!before.known() && now.known()) ||
         std::ranges::count(ActionOf(steps()[*run_.progress.last]).fulfills, watched.name) > 0;
}

}  // namespace surefoot
