#include "planner/runs/attempts.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "planner/base/times.h"
#include "planner/runs/calls.h"
#include "planner/runs/effects.h"
#include "planner/semantics/messages.h"

namespace surefoot {
namespace {

using Effects = google::protobuf::RepeatedPtrField<v1::Effect>;

void Stamp(const Dispatch& dispatch, absl::Time now, v1::Attempt& attempt) {
  CopyCall(dispatch.record, attempt);
  attempt.set_idempotency_key(dispatch.record.idempotency_key());
  attempt.set_run_id(dispatch.record.run_id());
  attempt.set_plan(dispatch.plan);
  WriteTime(now, *attempt.mutable_end_time());
}

// Whether `value` is `target` with something added or taken away, however that is written.
bool AddsTo(const Expression& target, const Expression& value) {
  if (value.op != Op::kAdd && value.op != Op::kSubtract) return false;
  const auto has_target = [&](const Expression& term) {
    return term == target || AddsTo(target, term);
  };
  return has_target(value.operands[0]) || (value.op == Op::kAdd && has_target(value.operands[1]));
}

// Whether the action only ever adds to the variable or takes from it.
bool AssignsRelatively(const Action& action, VariableId variable) {
  return std::ranges::all_of(action.postcondition, [&](const Assignment& one) {
    return one.target.index != variable || AddsTo(one.target, one.value);
  });
}

// How far the action should move the slot, if it does so by `+=` or `-=`.
Scalar AmountOf(const Action& action, const Change& predicted, const Value& before) {
  if (!AssignsRelatively(action, predicted.slot.variable())) return {};
  return Difference(predicted.value, before);
}

void AddEffect(const Change& predicted, Scalar amount, const Value& reading, const World& world,
               Effects& effects) {
  v1::Effect& effect = *effects.Add();
  effect.set_variable(world.SlotName(predicted.slot));
  *effect.mutable_reading() = ToMessage(reading);
  if (amount.known()) {
    *effect.mutable_remaining() = ToMessage(amount.ToValue());
  } else {
    *effect.mutable_predicted() = ToMessage(predicted.value);
  }
}

// Lists the dispatch's effects that its own report has not shown.
class EffectJudge {
 public:
  EffectJudge(const Dispatch& dispatch, const State& prior, const State& state, Memory& memory)
      : dispatch_(dispatch),
        action_(state.world().role().actions[dispatch.call.action]),
        prior_(prior),
        state_(state),
        memory_(memory) {}

  void Judge(const Change& predicted, const Value& before, v1::Attempt& attempt) const {
    Effects& unconfirmed = *attempt.mutable_unconfirmed();
    const auto& [slot, expected] = predicted;
    const Value& value = state_.Get(slot);
    // The commonest case by far.
    if (value == expected && memory_.empty()) return;
    if (!expected.known() || FindChange(dispatch_.forgotten, slot) != nullptr) return;
    const Scalar amount = AmountOf(action_, predicted, before);
    const Value& reading = value.known() ? value : before;
    if (!amount.known()) {
      if (HasChanged(predicted, before)) return;
      return AddEffect(predicted, {}, waits() ? value : reading, state_.world(), unconfirmed);
    }
    // A body often does a little less than predicted. But a small movement may be anyone's.
    const Scalar shown = TakeMovement(slot, before, amount);
    if (std::abs(shown.as_number()) >= kShareThatConfirms * std::abs(amount.as_number())) return;
    AddEffect(predicted, Calculate(Op::kSubtract, amount, shown), reading, state_.world(),
              unconfirmed);
    unconfirmed.rbegin()->set_moved(shown.as_number() != 0);
    if (shown.as_number() == 0 && reading != before) attempt.set_spent(true);
  }

 private:
  static constexpr double kShareThatConfirms = 0.5;

  bool waits() const { return action_.within > absl::ZeroDuration(); }

  bool HasChanged(const Change& predicted, const Value& before) const {
    const Value& value = state_.Get(predicted.slot);
    if (waits()) return value == predicted.value;
    return predicted.value == before || (value.known() && value != before);
  }

  // How much of `amount` has shown. What the body's own report moved is its own effect first, and
  // only then an earlier step's.
  Scalar TakeMovement(Slot slot, const Value& before, Scalar amount) const {
    const Value& value = state_.Get(slot);
    const Scalar reported = Difference(value, prior_.Get(slot));
    const bool contested = std::ranges::binary_search(dispatch_.contested, slot);
    const Scalar moved = contested ? reported : Difference(value, before);
    if (!moved.known() || amount.as_number() == 0) return Scalar::Int(0);
    if (reported.known()) {
      DiscountMovement(slot, PartToward(amount, reported), state_.world(), memory_);
    }
    return PartToward(amount, moved);
  }

  const Dispatch& dispatch_;
  const Action& action_;
  const State& prior_;
  const State& state_;
  Memory& memory_;
};

// Adds the amounts of `more` to those of `sum`.
void AddAmounts(const v1::Attempt& more, v1::Attempt& sum) {
  Effects& effects = *sum.mutable_unconfirmed();
  for (const v1::Effect& effect : more.unconfirmed()) {
    const auto same = std::ranges::find_if(effects, [&](const v1::Effect& other) {
      return other.variable() == effect.variable() && other.has_remaining();
    });
    if (same == effects.end() || !effect.has_remaining()) {
      *effects.Add() = effect;
      continue;
    }
    const Scalar total = Calculate(Op::kAdd, Scalar::Of(StoredValue(same->remaining())),
                                   Scalar::Of(StoredValue(effect.remaining())));
    if (total.known()) *same->mutable_remaining() = ToMessage(total.ToValue());
  }
}

// Keeps an attempt's effects for guards alone. A call has one such entry.
void KeepWithoutKey(v1::MemoryEntry record, Memory& memory) {
  v1::Attempt& attempt = *record.mutable_attempt();
  if (!attempt.has_deadline() || attempt.unconfirmed().empty()) return;
  attempt.clear_idempotency_key();
  attempt.clear_unobserved();
  attempt.clear_pending();
  for (const auto& [number, other] : memory.entries()) {
    if (!other->has_attempt() || !other->attempt().idempotency_key().empty()) continue;
    if (!SameCall(other->attempt(), attempt)) continue;
    AddAmounts(other->attempt(), attempt);
    return memory.Replace(number, std::move(record));
  }
  memory.Add(std::move(record));
}

// A new execution takes the place of the one with its key. The body may have ignored the key, so
// guards go on reckoning with the earlier amounts as well.
void Supersede(const Memory::Entry& earlier, const Action& action, Memory& memory) {
  v1::MemoryEntry record = *earlier.record;
  memory.Erase(earlier.number);
  if (action.invariants.empty()) return;
  Effects& effects = *record.mutable_attempt()->mutable_unconfirmed();
  effects.erase(std::remove_if(effects.begin(), effects.end(),
                               [](const v1::Effect& effect) { return !effect.has_remaining(); }),
                effects.end());
  KeepWithoutKey(std::move(record), memory);
}

}  // namespace

const v1::Attempt* FindAttemptToRepeat(const Dispatch& dispatch, const Memory& memory) {
  for (const auto& [number, record] : memory.entries()) {
    const v1::Attempt& attempt = record->attempt();
    if (attempt.idempotency_key().empty() || !SameCall(attempt, dispatch.record)) continue;
    if (attempt.run_id() != dispatch.record.run_id() || attempt.plan() != dispatch.plan) {
      return &attempt;
    }
  }
  return nullptr;
}

const Memory::Entry* FindAttempt(const std::string& key, const Memory& memory) {
  for (const Memory::Entry& entry : memory.entries()) {
    if (entry.record->has_attempt() && entry.record->attempt().idempotency_key() == key) {
      return &entry;
    }
  }
  return nullptr;
}

void KeepKey(const Dispatch& dispatch, const State& prior, absl::Time now, Memory& memory) {
  const Memory::Entry* const earlier = FindAttempt(dispatch.record.idempotency_key(), memory);
  v1::MemoryEntry record = earlier != nullptr ? *earlier->record : v1::MemoryEntry();
  v1::Attempt& attempt = *record.mutable_attempt();
  Stamp(dispatch, now, attempt);
  if (earlier != nullptr) return memory.Replace(earlier->number, std::move(record));

  // It may have taken effect all the same.
  attempt.set_failed(true);
  const World& world = prior.world();
  for (size_t i = 0; i < dispatch.before.size(); ++i) {
    const Change& predicted = dispatch.predicted[i];
    const Value& before = dispatch.before[i].value;
    if (!predicted.value.known() || predicted.value == before) continue;
    const Scalar amount = AmountOf(world.role().actions[dispatch.call.action], predicted, before);
    const bool contested = std::ranges::binary_search(dispatch.contested, predicted.slot);
    AddEffect(predicted, amount, contested ? prior.Get(predicted.slot) : before, world,
              *attempt.mutable_unconfirmed());
  }
  memory.Add(std::move(record));
}

void RetireKey(const std::string& key, Memory& memory) {
  const Memory::Entry* const attempt = FindAttempt(key, memory);
  if (attempt == nullptr) return;
  v1::MemoryEntry record = *attempt->record;
  memory.Erase(attempt->number);
  KeepWithoutKey(std::move(record), memory);
}

bool RememberEffects(const Dispatch& dispatch, const State& prior, const State& state,
                     absl::Time now, Memory& memory) {
  const Action& action = state.world().role().actions[dispatch.call.action];
  const Memory::Entry* const earlier = FindAttempt(dispatch.record.idempotency_key(), memory);
  std::shared_ptr<const v1::MemoryEntry> spent;
  if (earlier != nullptr && earlier->record->attempt().spent()) spent = earlier->record;
  if (earlier != nullptr) Supersede(*earlier, action, memory);

  v1::Attempt attempt;
  const EffectJudge judge(dispatch, prior, state, memory);
  for (size_t i = 0; i < dispatch.predicted.size(); ++i) {
    judge.Judge(dispatch.predicted[i], dispatch.before[i].value, attempt);
  }
  for (const Slot slot : dispatch.observed) {
    if (!state.Get(slot).known()) attempt.add_unobserved(state.world().SlotName(slot));
  }
  if (attempt.unconfirmed().empty() && attempt.unobserved().empty()) return true;

  Stamp(dispatch, now, attempt);
  attempt.set_pending(action.within > absl::ZeroDuration());
  WriteTime(now + (attempt.pending() ? action.within : action.timeout),
            *attempt.mutable_deadline());
  if (spent) attempt.set_spent(true);
  const bool repeats_spent_key = spent && !attempt.pending();
  // Retries must not keep a key alive that can no longer be confirmed.
  if (repeats_spent_key && spent->attempt().has_deadline()) {
    *attempt.mutable_deadline() = spent->attempt().deadline();
  }
  const bool confirmed = repeats_spent_key && spent->attempt().failed();
  v1::MemoryEntry record;
  *record.mutable_attempt() = std::move(attempt);
  if (!confirmed) {
    memory.Add(std::move(record));
  } else if (!action.invariants.empty()) {
    KeepWithoutKey(std::move(record), memory);
  }
  return confirmed;
}

bool IsOutstanding(const v1::Attempt& attempt) {
  return !attempt.unobserved().empty() ||
         !std::ranges::all_of(attempt.unconfirmed(), &v1::Effect::moved);
}

std::vector<v1::Attempt> ExpireAttempts(absl::Time now, Memory& memory) {
  std::vector<v1::Attempt> missed;
  const Memory before = memory;
  for (const auto& [number, record] : before.entries()) {
    const v1::Attempt& attempt = record->attempt();
    if (!attempt.has_deadline() || ReadTime(attempt.deadline()) > now) continue;
    if (IsPending(attempt)) missed.push_back(attempt);
    if (attempt.idempotency_key().empty() || attempt.spent() || !IsOutstanding(attempt)) {
      memory.Erase(number);
      continue;
    }
    // The effects stay, so that the key goes if they show late.
    v1::MemoryEntry lapsed = *record;
    lapsed.mutable_attempt()->clear_deadline();
    memory.Replace(number, std::move(lapsed));
  }
  return missed;
}

}  // namespace surefoot
