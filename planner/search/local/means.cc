#include "planner/search/local/means.h"

#include <algorithm>
#include <utility>

namespace surefoot::search {
namespace {

using Mentions = std::vector<std::pair<int, double>>;

void Mention(const Quantities& quantities, const Conjunction& conditions, Mentions& mentions) {
  for (const Condition& condition : conditions) {
    for (const Conjunction& alternative : quantities.Alternatives(condition.quantity)) {
      Mention(quantities, alternative, mentions);
    }
    if (!quantities.IsVariable(condition.quantity)) continue;
    mentions.emplace_back(condition.quantity, condition.low);
    mentions.emplace_back(condition.quantity, condition.high);
  }
}

// Pairs each variable with every number that the task compares it with, sets it to or clamps it at.
Mentions MentionedValues(const FlatTask& task) {
  Mentions mentions;
  for (Quantity variable(0); variable < task.width(); ++variable) {
    mentions.emplace_back(variable, task.start[variable]);
  }
  Mention(task.quantities, task.goal.conditions, mentions);
  for (const FlatOperator& op : task.operators) {
    Mention(task.quantities, op.conditions, mentions);
    for (const SimpleEffect& effect : op.effects) {
      mentions.emplace_back(effect.variable, effect.relative ? effect.low : effect.After(0));
      if (effect.relative) mentions.emplace_back(effect.variable, effect.high);
    }
    for (const ComputedEffect& effect : op.computed_effects) {
      Mention(task.quantities, effect.conditions, mentions);
      mentions.emplace_back(effect.variable,
                            task.quantities.Value(effect.value, task.start.data()));
    }
  }
  std::erase_if(mentions, [](const auto& mention) { return !std::isfinite(mention.second); });
  return mentions;
}

}  // namespace

MeansTable::MeansTable(const FlatTask& task) : task_(task) {
  Survey();
  Filing filing;
  std::vector<double> state = task.start;
  std::vector<Gain> gains;
  std::vector<Consumption> consumption;
  for (FlatOperatorId id(0); id < task.operator_count(); ++id) {
    const FlatOperator& op = task.operators[id];
    const size_t first = filing.size();
    for (const SimpleEffect& effect : op.effects) {
      const Means means = {id, effect.variable};
      if (task.IsDiscrete(effect.variable)) {
        FileDiscrete(means, {}, effect.After(0), filing);
        continue;
      }
      const std::span<const double> extremes = values_[effect.variable];
      const double least = effect.After(extremes[1]) - extremes[1];
      const double most = effect.After(extremes[0]) - extremes[0];
      if (effect.relative) {
        FileAmount(means, effect.amount, effect.amount, filing);
      } else {
        FileAmount(means, least, most, filing);
      }
    }
    for (const ComputedEffect& effect : op.computed_effects) {
      const Means means = {id, effect.variable, &effect};
      if (task.IsDiscrete(effect.variable)) {
        FileDiscrete(means, task.quantities.Slopes(effect.value),
                     task.quantities.Value(effect.value, state.data()), filing);
      } else {
        const auto [least, most] = Probe(effect, state);
        FileAmount(means, least, most, filing);
      }
    }
    gains.clear();
    consumption.clear();
    for (const auto& [aim, means] : std::span(filing).subspan(first)) {
      if (means.gain > 0) gains.push_back({Aim(aim), means.gain});
      if (task.IsDiscrete(means.variable) || means.gain == 0) continue;
      NoteConsumption(op, means, aim == AimToward(means.variable, 1) ? 1 : -1, consumption);
    }
    gains_.Append(gains);
    consumption_.Append(consumption);
  }
  means_ = Lists<Means>::Grouped(first_aims_.back(), filing);
}

void MeansTable::Survey() {
  const auto mentioned = Lists<double>::Grouped(task_.width(), MentionedValues(task_));
  first_aims_.emplace_back(0);
  std::vector<double> values;
  for (Quantity variable(0); variable < task_.width(); ++variable) {
    values.assign(mentioned[variable].begin(), mentioned[variable].end());
    // A bool that is only ever computed has both values all the same.
    if (values.empty() || task_.IsDiscrete(variable)) values.insert(values.end(), {0.0, 1.0});
    SortUnique(values);
    if (!task_.IsDiscrete(variable)) values = {values.front(), values.back()};
    values_.Append(values);
    first_aims_.emplace_back(first_aims_.back() + values.size());
  }

  std::vector<int> changes(task_.width());
  steps_.resize(task_.width());
  for (const FlatOperator& op : task_.operators) {
    for (const SimpleEffect& effect : op.effects) {
      if (!effect.relative || !std::isfinite(effect.amount)) continue;
      steps_[effect.variable] += std::abs(effect.amount);
      ++changes[effect.variable];
    }
  }
  for (Quantity variable(0); variable < task_.width(); ++variable) {
    steps_[variable] = steps_[variable] > 0 ? steps_[variable] / changes[variable] : 1;
  }
}

double MeansTable::StepOf(Quantity quantity) const {
  if (!task_.quantities.Alternatives(quantity).empty()) return 1;
  const std::span<const Addend> slopes = task_.quantities.Slopes(quantity);
  double total = 0;
  for (const auto& [variable, slope] : slopes) total += std::abs(slope) * steps_[variable];
  return total > 0 ? total / static_cast<double>(slopes.size()) : 1;
}

// An effect with `inputs` may set any value, and one without them sets the `constant`.
void MeansTable::FileDiscrete(const Means& means, std::span<const Addend> inputs, double constant,
                              Filing& filing) const {
  const std::span<const double> all = values_[means.variable];
  const std::span<const double> possible =
      inputs.empty() ? std::span(std::ranges::equal_range(all, constant)) : all;
  for (const double& value : possible) {
    filing.emplace_back(first_aims_[means.variable] + (&value - all.data()), means);
  }
}

// An effect with inputs is filed under both directions, since its inputs may change.
void MeansTable::FileAmount(Means means, double least_change, double most_change,
                            Filing& filing) const {
  const bool has_inputs =
      means.computed != nullptr && !task_.quantities.Slopes(means.computed->change).empty();
  const bool sets = means.computed == nullptr && least_change != most_change;
  for (const double direction : {-1.0, 1.0}) {
    const double gain = direction > 0 ? most_change : -least_change;
    means.gain = gain > 0 ? gain : 0;
    if (means.gain > 0 || has_inputs || sets || gain == 0) {
      filing.emplace_back(AimToward(means.variable, direction), means);
    }
  }
}

// The least and the most change that the effect makes in a few likely states. `state` is the
// start, and is left so.
std::pair<double, double> MeansTable::Probe(const ComputedEffect& effect,
                                            std::vector<double>& state) const {
  const Quantities& quantities = task_.quantities;
  const std::span<const Addend> inputs = quantities.Slopes(effect.value);
  double least = 0;
  double most = 0;
  for (const bool stocked : {false, true}) {
    for (const auto& [input, slope] : inputs) {
      if (stocked) state[input] = std::max(values_[input].back(), steps_[input]);
    }
    for (const double own : values_[effect.variable]) {
      state[effect.variable] = own;
      const double change = quantities.Value(effect.change, state.data());
      if (change < least) least = change;
      if (change > most) most = change;
    }
    if (least < most) break;
  }
  for (const auto& [input, slope] : inputs) state[input] = task_.start[input];
  state[effect.variable] = task_.start[effect.variable];
  return {least, most};
}

void MeansTable::NoteConsumption(const FlatOperator& op, const Means& means, double direction,
                                 std::vector<Consumption>& consumption) const {
  const auto guards_it = [&](const Condition& condition) {
    return condition.quantity == means.variable &&
           std::isfinite(direction > 0 ? condition.high : condition.low);
  };
  if (std::ranges::any_of(op.conditions, guards_it)) {
    consumption.push_back({means.variable, AimToward(means.variable, -direction), means.gain});
  }
}

}  // namespace surefoot::search
