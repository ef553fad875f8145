#include "planner/search/local/means_ends.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace surefoot::search {
namespace {

constexpr size_t kMostDepth = 48;
// It gives a condition up when this many means to it have failed, or twice as many if the condition
// is outermost.
constexpr int kMostFailures = 3;
// Needs that keep undoing each other are given up after this many tries for each.
constexpr size_t kTriesPerNeed = 3;
// Of the tries at one step, the first few top up what its travel uses. Later ones travel by hand.
constexpr int kTriesPerStep = 4;
constexpr int kTriesThatTopUp = 2;
// A part of the goal that goes badly must leave this share of the work for the others.
constexpr double kShareHeldBack = 0.7;
// For each unit of noise. Few actions come near it.
constexpr double kMostDistaste = 20;
constexpr double kAnyAmount = 1e-9;

// The condition, but met only `spare` further on from `value`.
Condition Widened(Condition condition, double value, double spare) {
  if (value < condition.low) condition.low = std::min(condition.low + spare, condition.high);
  if (value > condition.high) condition.high = std::max(condition.high - spare, condition.low);
  return condition;
}

}  // namespace

// While it lives, steps that would undo some needs look dearer, and steps that meet them cheaper.
class MeansEnds::Protection {
 public:
  Protection(MeansEnds& owner, const Needs& needs) : slots_(owner.protected_) {
    for (const Need& need : needs) {
      const Quantity variable = need.condition.quantity;
      if (!owner.quantities_.IsVariable(variable)) continue;
      outer_.emplace_back(variable, std::exchange(slots_[variable], &need.condition));
    }
  }
  Protection(const Protection&) = delete;
  Protection& operator=(const Protection&) = delete;
  ~Protection() {
    for (; !outer_.empty(); outer_.pop_back()) slots_[outer_.back().first] = outer_.back().second;
  }

 private:
  std::vector<const Condition*>& slots_;
  absl::InlinedVector<std::pair<Quantity, const Condition*>, 8> outer_;
};

MeansEnds::MeansEnds(const FlatTask& task, const MeansTable& means, Prices& prices,
                     const Penalties& penalties, Random& random, Budget& budget)
    : task_(task),
      quantities_(task.quantities),
      means_(means),
      prices_(prices),
      penalties_(penalties),
      random_(random),
      budget_(budget),
      urgency_(quantities_.size()),
      shortages_(quantities_.size()),
      bans_(task.operator_count()),
      protected_(task.width()),
      scratch_(task.width()) {}

void MeansEnds::Begin(Draft& draft, const Style& style) {
  unreported_work_ += draft.TakeWork();
  draft_ = &draft;
  style_ = style;
  work_left_ = style.most_work;
  taste_ = random_.Below(INT32_MAX);
}

// A factor on the guesses for an operator's action, which stays the same throughout a call. Noise
// alone would mix the means, where this tries one strategy and then another.
double MeansEnds::DistasteFor(FlatOperatorId op) const {
  const Word hash =
      Mix(Mix(taste_ + static_cast<Word>(task_.operators[op].action)) * kHashMultiplier);
  const double fraction = static_cast<double>(hash >> 11) * 0x1p-53;
  return 1 + kMostDistaste * style_.noise * fraction * fraction * fraction;
}

bool MeansEnds::Spend(int64_t work) {
  work += draft_->TakeWork() + prices_.TakeWork();
  unreported_work_ += work;
  work_left_ -= work;
  return work_left_ > 0 && budget_.Continue(work);
}

void MeansEnds::ReachGoal(Draft& draft, const Style& style) {
  Begin(draft, style);
  Needs needs;
  for (const Condition& condition : task_.goal.conditions) {
    if (task_.MoverOf(condition.quantity) == kNone) needs.push_back({condition});
  }
  Perform(kNone, needs);
}

bool MeansEnds::Reach(FlatOperatorId op, Draft& draft, const Style& style) {
  Begin(draft, style);
  const int before = draft.size();
  Needs needs = NeedsOf(op, 1);
  ++bans_[op];
  const bool reached = Perform(op, needs);
  --bans_[op];
  if (!reached) draft.Truncate(before);
  return reached;
}

Quantity MeansEnds::TakeBottleneck() {
  const auto worst = std::ranges::max_element(shortages_);
  if (worst == shortages_.end() || *worst == 0) return kNone;
  const Quantity bottleneck(worst - shortages_.begin());
  std::ranges::fill(shortages_, 0);
  return bottleneck;
}

// Meets the needs and takes the operator, or for kNone gets ready to conclude. The travel to it
// may be blocked, or use up something that it needs.
bool MeansEnds::Perform(FlatOperatorId id, Needs& needs) {
  const bool of_goal = id == kNone;
  Excuses overdrawn;
  for (int attempt = 0; attempt < kTriesPerStep; ++attempt) {
    if (!MeetAll(needs, of_goal)) return false;
    const int before = draft_->size();
    if (draft_->Force(id)) {
      const std::optional<Flaw> flaw = FlawToMend(draft_->FlawsSince(before), needs, overdrawn);
      if (!flaw) return true;
      draft_->Truncate(before);
      const Quantity quantity = flaw->condition->quantity;
      if (task_.IsAmount(quantity)) {
        if (attempt < kTriesThatTopUp && Meet(Shifted(*flaw))) continue;
        draft_->Truncate(before);
        if (flaw->of_goal || penalties_.Tolerates(quantity)) {
          overdrawn.push_back(quantity);
          continue;
        }
      }
    }
    for (const Position& position : (of_goal ? task_.goal : task_.operators[id]).positions) {
      const bool has_arrived = Meet({position.variable, position.place, position.place});
      if (!has_arrived && !of_goal) return false;
    }
  }
  return false;
}

// The last flaw on the first quantity that has one, apart from those that have been given up on.
std::optional<Flaw> MeansEnds::FlawToMend(std::span<const Flaw> flaws, const Needs& needs,
                                          const Excuses& overdrawn) const {
  std::optional<Flaw> chosen;
  for (const Flaw& flaw : flaws) {
    const Quantity quantity = flaw.condition->quantity;
    const auto waives_it = [&](const Need& need) {
      return need.waived && need.condition.quantity == quantity;
    };
    const bool is_given_up =
        std::ranges::count(overdrawn, quantity) > 0 || std::ranges::any_of(needs, waives_it);
    if (is_given_up && (flaw.of_goal || penalties_.Tolerates(quantity))) continue;
    if (!chosen || chosen->condition->quantity == quantity) chosen = flaw;
  }
  return chosen;
}

// What must hold now for the flaw's condition to hold when its time comes.
Condition MeansEnds::Shifted(const Flaw& flaw) const {
  Condition condition = *flaw.condition;
  const double shift = quantities_.Value(condition.quantity, state()) - flaw.value;
  if (std::isfinite(shift))
    condition = {condition.quantity, condition.low + shift, condition.high + shift};
  return condition;
}

// Meeting one need may undo another, so it goes on until all hold together.
bool MeansEnds::MeetAll(Needs& needs, bool of_goal) {
  const Protection protection(*this, needs);
  const Need* last = nullptr;
  for (size_t tries = 0; Need* need = MostUrgent(needs); ++tries) {
    const Quantity quantity = need->condition.quantity;
    if (tries > kTriesPerNeed * needs.size() || !Spend(4 * std::ssize(needs))) return false;
    // A need that undoes another, or that fails, is seen to sooner next time.
    if (need->was_met && last != nullptr) ++urgency_[last->condition.quantity];
    const double share = of_goal && needs.size() > 1 ? kShareHeldBack : 0;
    const auto held_back = static_cast<int64_t>(share * static_cast<double>(work_left_));
    work_left_ -= held_back;
    need->was_met = Meet(need->condition, need->spare, needs);
    work_left_ += held_back;
    last = need;
    if (need->was_met) continue;
    ++urgency_[quantity];
    if (!of_goal && !penalties_.Tolerates(quantity)) return false;
    need->waived = true;
  }
  return true;
}

// Of the needs that fail: one that has caused trouble, or else the dearest. Places come last.
MeansEnds::Need* MeansEnds::MostUrgent(Needs& needs) {
  absl::InlinedVector<Need*, 8> unmet;
  for (Need& need : needs) {
    if (!need.waived && !quantities_.Holds(need.condition, state())) unmet.push_back(&need);
  }
  if (unmet.size() < 2) return unmet.empty() ? nullptr : unmet[0];
  Need* best = nullptr;
  double highest = -1;
  for (Need* need : unmet) {
    const Quantity quantity = need->condition.quantity;
    double rank = Noisy(prices_.Estimate(need->condition, state())) * (1 + urgency_[quantity]);
    if (style_.easiest_first && pursued_.empty()) rank = 1 / rank;
    if (task_.MoverOf(quantity) != kNone && std::isfinite(rank)) rank = 0;
    if (best == nullptr || rank > highest) {
      best = need;
      highest = rank;
    }
  }
  return best;
}

// On failure, the steps that brought the condition nearer are left in the draft.
bool MeansEnds::Meet(const Condition& condition, double spare, std::span<const Need> siblings) {
  if (quantities_.Holds(condition, state())) return true;
  if (pursued_.size() == kMostDepth || !Spend(10 + std::ssize(pursued_))) return false;
  const Quantity quantity = condition.quantity;
  const int64_t shortages_before = shortage_count_;
  bool met = false;
  if (!IsCircular(condition)) {
    pursued_.push_back(condition);
    if (const auto alternatives = quantities_.Alternatives(quantity); !alternatives.empty()) {
      met = MeetAny(alternatives, siblings);
    } else {
      const bool is_place = task_.MoverOf(quantity) != kNone && condition.low == condition.high;
      met = (is_place && TravelTo({quantity, condition.low})) || CloseGap(condition, spare);
    }
    pursued_.pop_back();
  }
  // The blame goes to the innermost amount that failed.
  if (!met && shortage_count_ == shortages_before && task_.IsAmount(quantity) &&
      !penalties_.Tolerates(quantity) && work_left_ > 0) {
    ++shortages_[quantity];
    ++shortage_count_;
  }
  return met;
}

// It can take some of an amount to get more of it, so an amount may be pursued for its own sake.
bool MeansEnds::IsCircular(const Condition& condition) const {
  const bool is_amount = task_.IsAmount(condition.quantity);
  const auto is_same = [&](const Condition& outer) {
    if (outer.quantity != condition.quantity) return false;
    if (is_amount) return std::isfinite(outer.low) == std::isfinite(condition.low);
    return outer.low == condition.low && outer.high == condition.high;
  };
  return std::ranges::count_if(pursued_, is_same) > (is_amount ? 1 : 0);
}

// Infinite for conditions that cannot hold together with the siblings.
double MeansEnds::EstimateBeside(std::span<const Need> siblings, const Conjunction& conditions) {
  double total = 0;
  for (const Condition& condition : conditions) {
    const auto excludes_it = [&](const Need& sibling) {
      const Condition& other = sibling.condition;
      return other.quantity == condition.quantity &&
             (other.high < condition.low || other.low > condition.high);
    };
    if (std::ranges::any_of(siblings, excludes_it)) return HUGE_VAL;
    const std::span<const Conjunction> alternatives = quantities_.Alternatives(condition.quantity);
    double least = alternatives.empty() ? prices_.Estimate(condition, state()) : HUGE_VAL;
    for (const Conjunction& alternative : alternatives) {
      least = std::min(least, EstimateBeside(siblings, alternative));
    }
    total += least;
  }
  Spend(std::ssize(conditions) * (1 + std::ssize(siblings)));
  return total;
}

bool MeansEnds::MeetAny(std::span<const Conjunction> alternatives, std::span<const Need> siblings) {
  absl::InlinedVector<std::pair<double, const Conjunction*>, 8> ranked;
  for (const Conjunction& alternative : alternatives) {
    const double price = Noisy(EstimateBeside(siblings, alternative));
    if (std::isfinite(price)) ranked.emplace_back(price, &alternative);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min<size_t>(ranked.size(), kMostFailures));
  const int before = draft_->size();
  for (const auto& [price, alternative] : ranked) {
    Needs needs;
    for (const Need& sibling : siblings)
      needs.push_back({.condition = sibling.condition, .waived = true});
    for (const Condition& part : *alternative) needs.push_back({part});
    if (MeetAll(needs, false) && quantities_.AllHold(*alternative, state())) return true;
    draft_->Truncate(before);
  }
  return false;
}

// Goes one explicit move at a time, around what is in the way or clearing it.
bool MeansEnds::TravelTo(const Position& position) {
  Routes& routes = prices_.routes();
  if (routes.Usual(state()[position.variable], position).first_move == kNone) return false;
  const auto weigh = [&](FlatOperatorId move) {
    if (bans_[move] > 0) return HUGE_VAL;
    return Noisy(routes.LengthOf(move) +
                 prices_.Estimate(task_.operators[move].conditions, state()));
  };
  const int start = draft_->size();
  FlatSteps tried;  // No move is tried twice, so it cannot go round in circles.
  int failures = 0;
  while (state()[position.variable] != position.place && failures < kMostFailures && Spend(30)) {
    const FlatOperatorId move =
        routes.Shortest(state()[position.variable], position, weigh).first_move;
    if (move == kNone) break;
    const int before = draft_->size();
    Needs needs = NeedsOf(move, 1);
    ++bans_[move];
    tried.push_back(move);
    if (Perform(move, needs)) continue;
    draft_->Truncate(before);
    ++failures;
  }
  for (FlatOperatorId move : tried) --bans_[move];
  if (state()[position.variable] == position.place) return true;
  draft_->Truncate(start);
  return false;
}

bool MeansEnds::CloseGap(const Condition& condition, double spare) {
  const Condition wish = Widened(condition, quantities_.Value(condition.quantity, state()), spare);
  absl::InlinedVector<FlatOperatorId, 4> failed;
  const int most_failures = pursued_.size() == 1 ? 2 * kMostFailures : kMostFailures;
  while (Gap(condition) > 0 && std::ssize(failed) < most_failures) {
    const Means* means = Cheapest(wish);
    if (means == nullptr) break;
    const int before = draft_->size();
    ++bans_[means->op];
    if (Use(*means, condition, wish)) {
      --bans_[means->op];
    } else {
      draft_->Truncate(before);
      failed.push_back(means->op);
    }
  }
  for (FlatOperatorId op : failed) --bans_[op];
  return Gap(condition) == 0;
}

// Takes the step, and repeats it while that is easy and brings the wish nearer. Returns whether the
// condition is nearer for all that it took.
bool MeansEnds::Use(const Means& means, const Condition& condition, const Condition& wish) {
  const double gap = Gap(condition);
  const double gain = GainOf(means, wish);
  const bool in_batch = style_.in_batches && gain > 0;
  Needs needs = NeedsOf(means.op, in_batch ? std::ceil(Gap(wish) / gain) : 1);
  if (means.computed != nullptr) {
    for (const Condition& part : means.computed->conditions) needs.push_back({part});
    const Condition regressed = Regress(means, condition);
    if (regressed.quantity != kNone)
      needs.push_back({regressed, style_.in_batches ? Gap(wish) : 0});
  }
  if (!Perform(means.op, needs)) return false;
  for (double left = Gap(wish); left > 0 && Spend(2);) {
    const int before = draft_->size();
    if (!draft_->Take(means.op)) break;
    if (Gap(wish) >= left || !draft_->FlawsSince(before).empty()) {
      draft_->Truncate(before);
      break;
    }
    left = Gap(wish);
  }
  return Gap(condition) < gap;
}

MeansEnds::Needs MeansEnds::NeedsOf(FlatOperatorId op, double repetitions) const {
  Needs needs;
  for (const Condition& condition : task_.operators[op].conditions) {
    Need& need = needs.emplace_back(Need{condition});
    for (const Consumption& used : means_.ConsumptionOf(op)) {
      if (used.variable == condition.quantity) need.spare = (repetitions - 1) * used.amount;
    }
  }
  return needs;
}

// What must hold of a computed effect's inputs for it to help, as `cooked += cooking` needs
// `cooking > 0`. Its quantity is kNone if there are no inputs.
Condition MeansEnds::Regress(const Means& means, const Condition& condition) const {
  const ComputedEffect& effect = *means.computed;
  const std::span<const Addend> inputs = quantities_.Slopes(effect.value);
  const auto own = std::ranges::count(inputs, effect.variable, &Addend::quantity);
  if (own == std::ssize(inputs)) return {};
  if (condition.quantity == effect.variable && (own == 0 || task_.IsDiscrete(effect.variable))) {
    return {effect.value, condition.low, condition.high};
  }
  const bool too_low = !(quantities_.Value(condition.quantity, state()) > condition.high);
  const std::span<const Addend> slopes = quantities_.Slopes(condition.quantity);
  const bool rises_with = std::ranges::find(slopes, effect.variable, &Addend::quantity)->weight > 0;
  if (too_low == rises_with) return {effect.change, kAnyAmount, HUGE_VAL};
  return {effect.change, -HUGE_VAL, -kAnyAmount};
}

const Means* MeansEnds::Cheapest(const Condition& wish) {
  const Means* cheapest = nullptr;
  double least = HUGE_VAL;
  const double value = quantities_.Value(wish.quantity, state());
  means_.ForEachAim(wish, value, state(), [&](Aim aim, double /*slope*/) {
    for (const Means& means : means_.MeansTo(aim)) {
      if (bans_[means.op] > 0 || !Spend(8)) continue;
      const double price = Appraise(means, wish);
      if (!(price < least)) continue;
      least = price;
      cheapest = &means;
    }
  });
  return cheapest;
}

// A guess at the cost of meeting the wish by these means alone.
double MeansEnds::Appraise(const Means& means, const Condition& wish) {
  double gain = GainOf(means, wish);
  if (!(gain > 0) && means.computed == nullptr) return HUGE_VAL;
  double price = prices_.Estimate(task_.operators[means.op], state());
  if (means.computed != nullptr) {
    price += prices_.Estimate(means.computed->conditions, state());
    const Condition regressed = Regress(means, wish);
    if (regressed.quantity != kNone) price += prices_.Estimate(regressed, state());
    if (!(gain > 0) && regressed.quantity == kNone) return HUGE_VAL;
    if (!(gain > 0)) gain = std::max(means.gain, 0.01 * means_.StepOf(means.variable));
  }
  const double repetitions = std::ceil(Gap(wish) / gain);
  price += repetitions * prices_.OfUsing(means.op, means.variable);
  // However much it helps other needs, it is not free.
  return DistasteFor(means.op) * Noisy(std::max(price + SideEffectsOf(means), 0.1 * price));
}

// How much nearer one use would bring the wish now, if its conditions held.
double MeansEnds::GainOf(const Means& means, const Condition& wish) {
  const FlatOperator& op = task_.operators[means.op];
  const double* now = state();
  double* const after = scratch_.data();
  const std::span<const Addend> read = quantities_.Slopes(wish.quantity);
  for (const auto& [variable, slope] : read) after[variable] = now[variable];
  for (const SimpleEffect& effect : op.effects) {
    after[effect.variable] = effect.After(now[effect.variable]);
  }
  for (const ComputedEffect& effect : op.computed_effects) {
    if (&effect == means.computed || (read.size() > 1 && effect.conditions.empty())) {
      after[effect.variable] = quantities_.Value(effect.value, now);
    }
  }
  Spend(2 * quantities_.Work(wish.quantity));
  return Gap(wish) - task_.Gap(wish, after);
}

// How much dearer the step makes the protected needs. Negative if it helps them.
double MeansEnds::SideEffectsOf(const Means& means) {
  const double ceiling = 1000 * prices_.typical_cost();
  double total = 0;
  for (const SimpleEffect& effect : task_.operators[means.op].effects) {
    const Condition* need = protected_[effect.variable];
    if (need == nullptr || effect.variable == means.variable) continue;
    const auto price = [&](double value) {
      return need->Admits(value) ? 0
                                 : std::min(prices_.EstimateFrom(value, *need, state()), ceiling);
    };
    const double before = state()[effect.variable];
    total += price(effect.After(before)) - price(before);
  }
  return total;
}

}  // namespace surefoot::search
