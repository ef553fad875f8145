#include "planner/search/local/potential.h"

#include <algorithm>
#include <cmath>

namespace surefoot::search {
namespace {

// Beside those of the goal. The least important are left out.
constexpr int kMostWants = 60;
constexpr int kMostOpenWants = 300;
// A part of the goal is worth its steps to this power, so that no long one drowns the rest.
constexpr double kWorthOfSteps = 0.3;
// A need that is met at the start is taken to be this many steps away.
constexpr double kFewestSteps = 0.2;

// What `prepared` counts for where `missing` is missing. Preparing never beats having.
double Saturated(double prepared, double missing) {
  return std::min({prepared, 0.5 * missing + 0.15 * prepared, 0.9 * missing});
}

}  // namespace

Potential::Potential(const FlatTask& task, const MeansTable& means, const Temper& temper)
    : task_(task), means_(means), discount_(temper.discount) {
  WantGoal(temper.worth_of_holding);
  const int goal_wants = std::ssize(wants_);
  expanded_ = goal_wants;
  for (int want = 0; want < goal_wants; ++want) {
    if (wants_[want].span > 0) {
      Expand(want);
    } else {
      NoteDebt(wants_[want].condition);
    }
  }
  // The most important goes next. Nothing points at a want that is not final, so it may move.
  while (expanded_ < std::ssize(wants_) && expanded_ < goal_wants + kMostWants) {
    const std::span<Want> open = std::span(wants_).subspan(expanded_);
    std::swap(open.front(), *std::ranges::max_element(open, {}, &Want::importance));
    Expand(expanded_++);
  }
  wants_.resize(expanded_);
  prepared_.resize(wants_.size());
  for (const Want& want : wants_) {
    work_of_one_ += task.quantities.Work(want.condition.quantity) + std::ssize(want.supports) / 2;
  }
}

void Potential::WantGoal(double worth_of_holding) {
  for (const Condition& condition : task_.goal.conditions) {
    const double gap = task_.Gap(condition, task_.start.data());
    const double step = task_.IsAmount(condition.quantity) ? means_.StepOf(condition.quantity) : 1;
    if (gap > 0) {
      const double importance = std::pow(std::max(1.0, gap / step), kWorthOfSteps);
      wants_.push_back({condition, gap, importance / gap, importance});
    } else if (task_.MoverOf(condition.quantity) != MoverId(0)) {
      // Where the main mover is to end is of no account until then.
      wants_.push_back({condition, 0, worth_of_holding / step});
    }
  }
}

void Potential::NoteDebt(const Condition& held) {
  if (!task_.quantities.IsVariable(held.quantity)) return;
  FlatOperatorId payment;
  const double failing = std::isinf(held.high) ? -HUGE_VAL : HUGE_VAL;
  means_.ForEachAim(held, failing, task_.start.data(), [&](Aim aim, double /*slope*/) {
    if (means_.MeansTo(aim).empty()) return;
    const FlatOperatorId op = means_.MeansTo(aim).front().op;
    const auto is_touched = [&](const Want& want) {
      return want.worth > 0 && want.span > 0 &&
             task_.operators[op].Assigns(want.condition.quantity);
    };
    if (std::ranges::any_of(wants_, is_touched)) payment = op;
    work_ += std::ssize(wants_);
  });
  if (payment != kNone) debts_.push_back({held, payment});
}

void Potential::Expand(int want) {
  const Condition condition = wants_[want].condition;
  const double* start = task_.start.data();
  for (const Conjunction& alternative : task_.quantities.Alternatives(condition.quantity)) {
    for (const Condition& part : alternative) {
      const double gap = task_.Gap(part, start);
      const auto parts = static_cast<double>(alternative.size());
      if (gap > 0) AddSupporter({part, gap}, {want, 1 / (gap * parts)});
    }
  }
  if (task_.quantities.IsDisjunction(condition.quantity)) return;
  // A stock is wanted higher even if there is enough at the start.
  const double value = task_.quantities.Value(condition.quantity, start);
  const double failing = condition.Admits(value) ? -HUGE_VAL : value;
  means_.ForEachAim(condition, failing, start, [&](Aim aim, double slope) {
    const std::span<const Means> rivals = means_.MeansTo(aim);
    for (const Means& means : rivals) {
      if (means.gain > 0) ExpandMeans(want, means, slope, std::ssize(rivals));
    }
  });
}

// `slope` is as for MeansTable::ForEachAim. `rivals` counts the means to the same aim.
void Potential::ExpandMeans(int want, const Means& means, double slope, int rivals) {
  const FlatOperator& op = task_.operators[means.op];
  const double span = wants_[want].span;
  const double gain = slope > 0 ? std::min(slope * means.gain, span) : span;
  work_ += 10 + op.work;

  // What it turns into the want, as `stashed += carried` does.
  absl::InlinedVector<Quantity, 2> inputs;
  if (means.computed != nullptr && slope > 0) {
    for (const auto& [input, rate] : task_.quantities.Slopes(means.computed->change)) {
      if (input == means.variable || task_.IsDiscrete(input) || rate < 0) continue;
      const double enough = span / (slope * rate);
      AddSupporter({{input, enough, HUGE_VAL}, enough}, {want, discount_ * slope * rate});
      inputs.push_back(input);
    }
  }

  // Its other needs share its gain, by how hard each is to meet.
  absl::InlinedVector<Need, 4> needs;
  auto all_difficulty = static_cast<double>(inputs.size());
  const auto add_need = [&](const Condition& condition) {
    const Need need = NeedOf(means.op, condition, std::ceil(span / gain));
    if (need.units == 0 || std::ranges::count(inputs, condition.quantity) > 0) return;
    needs.push_back(need);
    all_difficulty += need.difficulty;
  };
  std::ranges::for_each(op.conditions, add_need);
  if (means.computed != nullptr) std::ranges::for_each(means.computed->conditions, add_need);
  for (const Need& need : needs) {
    // What is not used up goes on counting for ever, so the rivals have one share between them.
    const int sharers = op.Assigns(need.want.condition.quantity) ? 1 : rivals;
    const double share = discount_ * gain * need.difficulty / all_difficulty / sharers;
    AddSupporter(need.want, {want, share / need.units});
  }
}

// It has no units if the condition holds at the start, and the operator does not use it up.
Potential::Need Potential::NeedOf(FlatOperatorId op, const Condition& condition,
                                  double uses) const {
  const Quantity quantity = condition.quantity;
  const double gap = task_.Gap(condition, task_.start.data());
  const double steps = task_.IsDiscrete(quantity) ? 1 : gap / means_.StepOf(quantity);
  const double difficulty = std::sqrt(std::max(kFewestSteps, steps));
  for (const Consumption& used : means_.ConsumptionOf(op)) {
    if (used.variable != quantity || used.refill != means_.AimToward(quantity, 1)) continue;
    const double stock = uses * used.amount;
    const Condition stocked = {quantity, condition.low - used.amount + stock, HUGE_VAL};
    return {{stocked, stock}, used.amount, difficulty};
  }
  return {{condition, gap}, gap, difficulty};
}

// A want that is final supports nothing more, so there is no cycle.
void Potential::AddSupporter(const Want& supporter, const Support& support) {
  if (!std::isfinite(support.weight) || !std::isfinite(supporter.span)) return;
  const Condition& condition = supporter.condition;
  const auto is_same = [&](const Want& other) {
    if (other.condition.quantity != condition.quantity || other.span == 0) return false;
    return !task_.IsDiscrete(condition.quantity) || other.condition.low == condition.low;
  };
  const int index = static_cast<int>(std::ranges::find_if(wants_, is_same) - wants_.begin());
  work_ += index / 4;
  if (index < expanded_ || index > expanded_ + kMostOpenWants) return;
  if (index == std::ssize(wants_)) wants_.push_back(supporter);

  Want& want = wants_[index];
  if (supporter.span > want.span) {
    want.condition = condition;
    want.span = supporter.span;
  }
  const Want& supported = wants_[support.want];
  const double share = std::min(1.0, support.weight * supporter.span / supported.span);
  want.importance = std::max(want.importance, share * supported.importance);
  if (!want.supports.empty() && want.supports.back().want == support.want) {
    want.supports.back().weight = std::max(want.supports.back().weight, support.weight);
  } else {
    want.supports.push_back(support);
  }
}

double Potential::Of(const double* state) {
  work_ += work_of_one_;
  const double* after_debts = AfterDebts(state);
  double total = 0;
  for (int index = std::ssize(wants_) - 1; index >= 0; --index) {
    const Want& want = wants_[index];
    double missing = task_.Gap(want.condition, state);
    if (want.worth > 0 && after_debts != state) {
      missing = std::max(missing, task_.Gap(want.condition, after_debts));
    }
    if (prepared_[index] > 0) missing -= Saturated(std::exchange(prepared_[index], 0), missing);
    total -= want.worth * missing;
    const double had = want.span - missing;
    if (!(had > 0)) continue;
    for (const Support& support : want.supports) prepared_[support.want] += support.weight * had;
  }
  return total;
}

// The state itself if nothing is owed.
const double* Potential::AfterDebts(const double* state) {
  const double* after = state;
  for (const auto& [condition, payment] : debts_) {
    if (task_.quantities.Holds(condition, after)) continue;
    if (after == state) after_debts_.assign(state, state + task_.width());
    task_.Apply(task_.operators[payment], after_debts_.data());
    after = after_debts_.data();
    work_ += 5 + task_.operators[payment].work;
  }
  return after;
}

}  // namespace surefoot::search
