#include "planner/runs/effects.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "planner/base/lists.h"
#include "planner/runs/attempts.h"
#include "planner/runs/calls.h"
#include "planner/runs/dispatch.h"
#include "planner/runs/misses.h"
#include "planner/semantics/evaluate.h"
#include "planner/semantics/invariants.h"
#include "planner/semantics/messages.h"
#include "planner/semantics/rounding.h"

namespace surefoot {
namespace {

bool IsKnownNumber(const Value& value) { return value.known() && IsNumber(value.type()); }

// A later version of the role may have made an int a double.
bool ReadsAs(const Value& value, const v1::Value& message) {
  const Value other = StoredValue(message);
  if (!IsKnownNumber(value) || !IsKnownNumber(other)) return value == other;
  return Compare(Op::kEqual, Scalar::Of(value), Scalar::Of(other)).is_true();
}

// Sets one state against attempts, one after another, so that no movement confirms two of them.
class Confirmer {
 public:
  explicit Confirmer(const State& state) : state_(state) {}

  // What is left of the attempt, if that is not all of it.
  std::optional<v1::Attempt> Confirm(const v1::Attempt& attempt) {
    const auto has_news = [&](const v1::Effect& effect) { return NewsOf(effect) != nullptr; };
    const auto is_known = [&](const std::string& name) {
      const std::optional<Slot> slot = state_.world().TryFindSlot(name);
      return slot && state_.Get(*slot).known();
    };
    if (std::ranges::none_of(attempt.unconfirmed(), has_news) &&
        std::ranges::none_of(attempt.unobserved(), is_known)) {
      return std::nullopt;
    }
    v1::Attempt left = attempt;
    left.clear_unconfirmed();
    left.clear_unobserved();
    for (v1::Effect effect : attempt.unconfirmed()) {
      const Value* const value = NewsOf(effect);
      if (value != nullptr && Shows(*value, attempt.pending() || attempt.failed(), effect))
        continue;
      *left.add_unconfirmed() = std::move(effect);
    }
    if (std::exchange(went_against_, false) && left.has_deadline()) left.set_spent(true);
    for (const std::string& name : attempt.unobserved()) {
      if (!is_known(name)) left.add_unobserved(name);
    }
    return left;
  }

 private:
  // The variable's value, if it is known and not the last reading.
  const Value* NewsOf(const v1::Effect& effect) const {
    const std::optional<Slot> slot = state_.world().TryFindSlot(effect.variable());
    if (!slot) return nullptr;
    const Value& value = state_.Get(*slot);
    return value.known() && !ReadsAs(value, effect.reading()) ? &value : nullptr;
  }

  // Whether a new value shows all of the effect. If not, the effect is brought up to date. Unless
  // it must do so `exactly`, any change shows an assignment.
  bool Shows(const Value& value, bool exactly, v1::Effect& effect) {
    const Scalar movement = Difference(value, StoredValue(effect.reading()));
    *effect.mutable_reading() = ToMessage(value);
    if (!effect.has_remaining()) return !exactly || ReadsAs(value, effect.predicted());
    if (!movement.known()) return true;

    const Scalar remaining = Scalar::Of(StoredValue(effect.remaining()));
    went_against_ |= PartToward(remaining, movement).as_number() == 0;
    Scalar& unclaimed = unclaimed_.try_emplace(effect.variable(), movement).first->second;
    const Scalar shown = PartToward(remaining, unclaimed);
    if (shown.as_number() == 0) return false;
    unclaimed = Calculate(Op::kSubtract, unclaimed, shown);
    const Scalar left = Calculate(Op::kSubtract, remaining, shown);
    effect.set_moved(true);
    *effect.mutable_remaining() = ToMessage(left.ToValue());
    return left.as_number() == 0;
  }

  const State& state_;
  absl::flat_hash_map<std::string, Scalar> unclaimed_;  // Each variable's movement.
  bool went_against_ = false;  // A movement, against an amount of the attempt in hand.
};

// A movement goes first to the attempts that still hold a key, and last to those that have lapsed.
constexpr int kClaimRanks = 3;
int ClaimRank(const v1::Attempt& attempt) {
  if (!attempt.has_deadline()) return 2;
  return attempt.idempotency_key().empty() ? 1 : 0;
}

bool Includes(Expected which, const Value& from, const Value& to) {
  const bool ordered = from.known() && to.known() && !to.is_string();
  if (!ordered || which == Expected::kAll || which == Expected::kPending) return true;
  return std::is_lt(Order(Scalar::Of(to), Scalar::Of(from))) == (which == Expected::kFalling);
}

Value AfterEffect(const v1::Effect& effect, const Value& from) {
  if (!effect.has_remaining()) return StoredValue(effect.predicted());
  if (!IsKnownNumber(from)) return {};
  return Calculate(Op::kAdd, Scalar::Of(from), Scalar::Of(StoredValue(effect.remaining())))
      .ToValue();
}

}  // namespace

bool ConfirmEffects(const State& state, Memory& memory) {
  const Memory before = memory;
  Confirmer confirmer(state);
  std::vector<v1::Attempt> confirmed;
  for (int rank = 0; rank < kClaimRanks; ++rank) {
    for (const auto& [number, record] : before.entries()) {
      if (!record->has_attempt() || ClaimRank(record->attempt()) != rank) continue;
      std::optional<v1::Attempt> left = confirmer.Confirm(record->attempt());
      if (!left) continue;
      if (left->failed() && !IsOutstanding(*left)) {
        left->clear_unconfirmed();
        left->set_spent(true);
      }
      if (!left->failed() && left->unconfirmed().empty() && left->unobserved().empty()) {
        memory.Erase(number);
        if (!left->idempotency_key().empty()) confirmed.push_back(*std::move(left));
      } else {
        v1::MemoryEntry next;
        *next.mutable_attempt() = *std::move(left);
        memory.Replace(number, std::move(next));
      }
    }
  }
  for (const v1::Attempt& attempt : confirmed) {
    const std::optional<Call> call = TryFindCall(attempt, state.world());
    if (call) ClearMisses(*call, state.world(), memory);
  }
  return !confirmed.empty();
}

void DiscountMovement(Slot slot, Scalar movement, const World& world, Memory& memory) {
  if (memory.empty() || movement.as_number() == 0) return;
  const std::string name = world.SlotName(slot);
  const auto concerns_it = [&](const v1::Effect& effect) {
    return effect.has_remaining() && effect.variable() == name;
  };
  const Memory before = memory;
  for (const auto& [number, record] : before.entries()) {
    if (std::ranges::none_of(record->attempt().unconfirmed(), concerns_it)) continue;
    v1::MemoryEntry next = *record;
    for (v1::Effect& effect : *next.mutable_attempt()->mutable_unconfirmed()) {
      if (!concerns_it(effect)) continue;
      const Scalar reading = Scalar::Of(StoredValue(effect.reading()));
      *effect.mutable_reading() = ToMessage(Calculate(Op::kAdd, reading, movement).ToValue());
    }
    memory.Replace(number, std::move(next));
  }
}

std::vector<Slot> ContestedSlots(const Changes& predicted, const std::string& key,
                                 const World& world, const Memory& memory) {
  std::vector<Slot> slots;
  for (const auto& [number, record] : memory.entries()) {
    const v1::Attempt& attempt = record->attempt();
    if (ClaimRank(attempt) != 0 || attempt.idempotency_key() == key) continue;
    for (const v1::Effect& effect : attempt.unconfirmed()) {
      if (!effect.has_remaining()) continue;
      const std::optional<Slot> slot = world.TryFindSlot(effect.variable());
      if (slot && FindChange(predicted, *slot) != nullptr) slots.push_back(*slot);
    }
  }
  SortUnique(slots);
  return slots;
}

Changes ExpectedChanges(Expected which, const State& state, const Memory& memory) {
  const bool only_pending = which == Expected::kPending;
  std::map<Slot, Value> values;
  for (const auto& [number, record] : memory.entries()) {
    const v1::Attempt& attempt = record->attempt();
    if (only_pending ? !IsPending(attempt) : !attempt.has_deadline()) continue;
    for (const v1::Effect& effect : attempt.unconfirmed()) {
      const std::optional<Slot> slot = state.world().TryFindSlot(effect.variable());
      if (!slot || (only_pending && effect.moved())) continue;
      const auto earlier = values.find(*slot);
      const Value& from = earlier == values.end() ? state.Get(*slot) : earlier->second;
      absl::StatusOr<Value> to = state.world().Fit(*slot, AfterEffect(effect, from));
      if (to.ok() && Includes(which, from, *to)) values[*slot] = *std::move(to);
    }
  }
  Changes changes;
  for (auto& [slot, value] : values) changes.push_back({slot, std::move(value)});
  return changes;
}

State ExpectedState(Expected which, const State& state, const Memory& memory) {
  State expected = state;
  expected.Apply(ExpectedChanges(which, state, memory));
  return expected;
}

std::vector<Slot> AwaitedSlots(const World& world, const Memory& memory) {
  std::vector<Slot> slots;
  for (const auto& [number, record] : memory.entries()) {
    if (!IsPending(record->attempt())) continue;
    for (const std::string& name : record->attempt().unobserved()) {
      if (const std::optional<Slot> slot = world.TryFindSlot(name)) slots.push_back(*slot);
    }
  }
  SortUnique(slots);
  return slots;
}

// Some effects may have taken place and others not, so it also tries the two extremes.
std::optional<std::string> WhyUnsafeUntilConfirmed(const Call& call, const State& state,
                                                   const Memory& memory) {
  const Action& action = state.world().role().actions[call.action];
  if (memory.empty() || action.invariants.empty()) return std::nullopt;
  for (const Expected which : {Expected::kAll, Expected::kFalling, Expected::kRising}) {
    const Changes changes = ExpectedChanges(which, state, memory);
    if (changes.empty()) continue;
    State expected = state;
    expected.Apply(changes);
    if (const auto why = WhyItBreaksInvariant(action, expected, Predict(call, expected))) {
      return absl::StrCat("with the effects of earlier steps that no report has shown yet, ", *why);
    }
  }
  return std::nullopt;
}

void RoundToExpected(const State& state, const Memory& memory, Changes& report) {
  if (memory.empty()) return;
  std::optional<State> expected;
  for (Change& change : report) {
    const bool is_double = change.value.known() && change.value.type() == Type::kDouble;
    // However small the effect, a value that has not moved does not show it.
    if (!is_double || change.value == state.Get(change.slot)) continue;
    if (!expected) expected = ExpectedState(Expected::kAll, state, memory);
    if (expected->Get(change.slot) == state.Get(change.slot)) continue;
    Changes one = {change};
    RoundToState(*expected, one);
    change = std::move(one.front());
  }
}

Value StoredValue(const v1::Value& message) { return FromMessage(message).value_or(Value()); }

Scalar Difference(const Value& to, const Value& from) {
  if (!IsKnownNumber(to) || !IsKnownNumber(from)) return {};
  return Calculate(Op::kSubtract, Scalar::Of(to), Scalar::Of(from));
}

Scalar PartToward(Scalar amount, Scalar movement) {
  const bool rises = amount.as_number() > 0;
  if (movement.as_number() == 0 || (movement.as_number() > 0) != rises) return Scalar::Int(0);
  return std::is_lt(Order(movement, amount)) == rises ? movement : amount;
}

}  // namespace surefoot
