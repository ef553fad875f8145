#include "planner/search/local/needless_steps.h"

#include <algorithm>
#include <cmath>

namespace surefoot::search {

NeedlessSteps::NeedlessSteps(const FlatTask& task, Routes& routes)
    : task_(task), routes_(routes), read_by_moves_(task.movers.size()) {
  for (const FlatOperator& op : task.operators) {
    if (!op.is_move()) continue;
    for (const Condition& condition : op.conditions) {
      for (const Addend& slope : task.quantities.Slopes(condition.quantity)) {
        read_by_moves_[op.moves].push_back(slope.quantity);
      }
    }
  }
  for (std::vector<Quantity>& variables : read_by_moves_) SortUnique(variables);
}

void NeedlessSteps::LeaveOut(const Draft& draft, FlatSteps& kept) {
  slacks_.assign(task_.width(), {});
  next_places_.assign(task_.movers.size(), std::nan(""));
  kept.clear();
  Require(task_.goal.conditions, draft.final_state());
  Keep({.positions = task_.goal.positions}, draft.state());
  for (int step = draft.size() - 1; step >= 0; --step) {
    const FlatOperatorId id = draft.steps()[step];
    const FlatOperator& op = task_.operators[id];
    work_ += 6 + 2 * op.work;
    if (op.is_move() ? IsOnTheUsualRoute(id)
                     : IsNeedless(op, draft.StateAfter(step), draft.StateAfter(step + 1))) {
      continue;
    }
    Keep(op, draft.StateAfter(step));
    kept.push_back(id);
  }
  std::ranges::reverse(kept);
}

// If so, what the step changed comes out of the slack.
bool NeedlessSteps::IsNeedless(const FlatOperator& op, const double* before, const double* after) {
  bool needless = true;
  op.ForEachAssigned([&](Quantity variable) {
    const double change = after[variable] - before[variable];
    const bool is_wanted_elsewhere = change != 0 && task_.MoverOf(variable) != kNone &&
                                     !std::isnan(next_places_[task_.MoverOf(variable)]);
    needless &=
        change <= slacks_[variable].down && -change <= slacks_[variable].up && !is_wanted_elsewhere;
  });
  if (!needless) return false;
  op.ForEachAssigned([&](Quantity variable) {
    const double change = after[variable] - before[variable];
    slacks_[variable].down -= change;
    slacks_[variable].up += change;
  });
  return true;
}

// Whether the travel for the next step would make this move anyway, or there is no such step and
// the move serves nothing else.
bool NeedlessSteps::IsOnTheUsualRoute(FlatOperatorId id) {
  const FlatOperator& move = task_.operators[id];
  const auto [variable, from] = move.positions[0];
  const auto is_free = [&](Quantity changed) {
    return std::isinf(slacks_[changed].down) && std::isinf(slacks_[changed].up);
  };
  if (!is_free(variable)) return false;
  const double next_place = next_places_[move.moves];
  if (std::isnan(next_place)) {
    bool serves_nothing = true;
    move.ForEachAssigned([&](Quantity changed) { serves_nothing &= is_free(changed); });
    return serves_nothing;
  }
  const Route& route = routes_.Usual(from, {variable, next_place});
  const bool is_plain = move.effects.size() == 1 && move.computed_effects.empty();
  return (route.plain && is_plain) || (route.first_move == id);
}

void NeedlessSteps::Keep(const FlatOperator& op, const double* before) {
  const Quantities& quantities = task_.quantities;
  for (const SimpleEffect& effect : op.effects) {
    if (!effect.relative) slacks_[effect.variable] = {};
  }
  for (const ComputedEffect& effect : op.computed_effects) {
    const Slack slack = slacks_[effect.variable];
    if (std::isinf(slack.down) && std::isinf(slack.up)) continue;
    if (quantities.AllHold(effect.conditions, before)) {
      slacks_[effect.variable] = {};
      Confine(effect.value, slack);
      Require(effect.conditions, before);
    } else if (!task_.IsDiscrete(effect.variable)) {
      for (const Condition& condition : effect.conditions) Confine(condition.quantity, {0, 0});
    }
  }
  if (op.computed_cost != kNone) {
    for (const auto& [variable, slope] : quantities.Slopes(op.computed_cost)) {
      if (task_.MoverOf(variable) == kNone)
        (slope > 0 ? slacks_[variable].up : slacks_[variable].down) = 0;
    }
  }
  Require(op.conditions, before);
  for (const auto& [variable, place] : op.positions) {
    const MoverId mover = task_.MoverOf(variable);
    next_places_[mover] = place;
    if (before[variable] == place) continue;
    for (Quantity read : read_by_moves_[mover]) slacks_[read] = {0, 0};
  }
}

void NeedlessSteps::Require(std::span<const Condition> conditions, const double* state) {
  const Quantities& quantities = task_.quantities;
  for (const Condition& condition : conditions) {
    const std::span<const Conjunction> alternatives = quantities.Alternatives(condition.quantity);
    const auto holding = std::ranges::find_if(alternatives, [&](const Conjunction& alternative) {
      return quantities.AllHold(alternative, state);
    });
    if (holding != alternatives.end()) {
      Require(*holding, state);
      continue;
    }
    const double value = quantities.Value(condition.quantity, state);
    Confine(condition.quantity,
            {std::max(0.0, value - condition.low), std::max(0.0, condition.high - value)});
  }
}

// Leaves the quantity's variables no more slack than would use up that of the quantity.
void NeedlessSteps::Confine(Quantity quantity, Slack slack) {
  for (const auto& [variable, slope] : task_.quantities.Slopes(quantity)) {
    Slack& own = slacks_[variable];
    own.down = std::min(own.down, (slope > 0 ? slack.down : slack.up) / std::abs(slope));
    own.up = std::min(own.up, (slope > 0 ? slack.up : slack.down) / std::abs(slope));
  }
}

}  // namespace surefoot::search
