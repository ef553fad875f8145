#include "planner/runs/stopping.h"

#include <algorithm>

namespace surefoot {
namespace {

const Value& ValueAfter(Slot slot, const Changes& report, const State& state) {
  const Change* const reported = FindChange(report, slot);
  return reported != nullptr ? reported->value : state.Get(slot);
}

bool ShowsAllWorkDone(const Dispatch& dispatch, const Changes& report, const State& state) {
  bool shows_anything = !dispatch.observed.empty();
  for (size_t i = 0; i < dispatch.predicted.size(); ++i) {
    const auto& [slot, value] = dispatch.predicted[i];
    if (ValueAfter(slot, report, state) != value) return false;
    shows_anything |= value != dispatch.before[i].value;
  }
  const auto is_known = [&](Slot slot) { return ValueAfter(slot, report, state).known(); };
  return shows_anything && std::ranges::all_of(dispatch.observed, is_known);
}

}  // namespace

bool ShowsWorkLeft(const Dispatch& dispatch, const Changes& report, const State& state) {
  const World& world = state.world();
  const Action& action = world.role().actions[dispatch.call.action];
  if (!action.interruptible || action.within > absl::ZeroDuration()) return false;
  const auto is_undone = [&](const Change& predicted) {
    return !world.VariableOf(predicted.slot).external && predicted.value.known() &&
           ValueAfter(predicted.slot, report, state) != predicted.value;
  };
  const auto is_unobserved = [&](Slot slot) {
    return !world.VariableOf(slot).external && !ValueAfter(slot, report, state).known();
  };
  return std::ranges::any_of(dispatch.predicted, is_undone) ||
         std::ranges::any_of(dispatch.observed, is_unobserved);
}

v1::Outcome OutcomeByReport(const v1::ActionResult& result, const Dispatch& dispatch,
                            const Changes& report, const State& state) {
  if (result.outcome() == v1::OUTCOME_STOPPED && ShowsAllWorkDone(dispatch, report, state)) {
    return v1::OUTCOME_SUCCEEDED;
  }
  if (result.outcome() == v1::OUTCOME_SUCCEEDED && result.may_have_stopped() &&
      ShowsWorkLeft(dispatch, report, state)) {
    return v1::OUTCOME_STOPPED;
  }
  return result.outcome();
}

}  // namespace surefoot
