// The part of the run machine that brings back what a stopped plan had taken down.

#include <algorithm>

#include "planner/runs/footprint.h"
#include "planner/runs/transition_builder.h"
#include "planner/runs/undone.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {

// Takes the next of the plan's steps that restores something, until none is left.
void TransitionBuilder::RestoreAndEnd() {
  const std::vector<GoalPart> undone = UndoneParts(memory_);
  if (undone.empty() || !steps_remain() || !run_.stop.ok()) return End();
  if (!just_measured_) return AskToMeasure();
  std::vector<bool> restores(steps().size());
  for (size_t position = run_.progress.next; position < steps().size(); ++position) {
    if (run_.progress.Took(position)) continue;
    const Call& call = steps()[position];
    Changes predicted = Predict(call, state());
    restores[position] = Restores(goals(), undone, state(), predicted);
    if (restores[position] && !WhyRefused(call, predicted)) {
      return DispatchBody(position, std::move(predicted));
    }
  }
  const std::optional<size_t> first = FindWayToRestore(restores);
  if (!first) return End();
  DispatchBody(*first, Predict(steps()[*first], state()));
}

// The first of some steps that would let one that `restores` pass its guard. They must only prepare
// for it: a step that changes what any goal reads is the plan's own work, which has been stopped.
std::optional<size_t> TransitionBuilder::FindWayToRestore(const std::vector<bool>& restores) const {
  const v1::Plan& plan = run_.itinerary->plan;
  const size_t next = run_.progress.next;
  std::vector<bool> needed = restores;
  for (size_t position = plan.steps_size(); position-- > next;) {
    const auto is_needed = [&](int served) { return needed[served - 1]; };
    if (needed[position] || run_.progress.Took(position) ||
        std::ranges::none_of(plan.steps(static_cast<int>(position)).serves_steps(), is_needed)) {
      continue;
    }
    const Changes predicted = Predict(steps()[position], state());
    needed[position] = std::ranges::none_of(
        goals(), [&](const Goal& goal) { return MentionsAny(goal.condition, predicted); });
  }

  State expected = state();
  std::optional<size_t> first;
  for (size_t position = next; position < steps().size(); ++position) {
    const Call& call = steps()[position];
    if (!needed[position] || FindSuspension(ActionOf(call), memory_) != nullptr) continue;
    const Changes predicted = Predict(call, expected);
    if (first ? IsStale(call, expected, predicted) : WhyRefused(call, predicted).has_value()) {
      continue;
    }
    if (restores[position]) return first;
    if (!first) first = position;
    expected.Apply(predicted);
  }
  return std::nullopt;
}

}  // namespace surefoot
