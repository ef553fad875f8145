#include "planner/runs/remembering.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/base/lists.h"
#include "planner/base/times.h"
#include "planner/runs/attempts.h"
#include "planner/runs/calls.h"
#include "planner/runs/commitments.h"
#include "planner/runs/effects.h"
#include "planner/runs/misses.h"
#include "planner/runs/suspensions.h"
#include "planner/runs/undone.h"
#include "planner/semantics/evaluate.h"

namespace surefoot {
namespace {

constexpr absl::Duration kLeastKeyLife = absl::Hours(24);

// Commitments do not count, as the goals bound them.
bool IsFull(const Memory& memory) {
  size_t entries = memory.entries().size();
  size_t bytes = memory.bytes();
  if (entries < kMaxMemoryEntries && bytes < kMaxMemoryBytes) return false;
  for (const auto& [number, record] : memory.entries()) {
    if (!record->has_commitment()) continue;
    --entries;
    bytes -= record->ByteSizeLong();
  }
  return entries >= kMaxMemoryEntries || bytes >= kMaxMemoryBytes;
}

// Without the effects and observations whose variables are gone, if it has any such.
std::optional<v1::MemoryEntry> WithoutLostVariables(const v1::Attempt& attempt,
                                                    const World& world) {
  const auto exists = [&](const std::string& name) { return world.TryFindSlot(name).has_value(); };
  if (std::ranges::all_of(attempt.unconfirmed(), exists, &v1::Effect::variable) &&
      std::ranges::all_of(attempt.unobserved(), exists)) {
    return std::nullopt;
  }
  v1::MemoryEntry record;
  v1::Attempt& left = *record.mutable_attempt() = attempt;
  left.clear_unconfirmed();
  left.clear_unobserved();
  for (const v1::Effect& effect : attempt.unconfirmed()) {
    if (exists(effect.variable())) *left.add_unconfirmed() = effect;
  }
  for (const std::string& name : attempt.unobserved()) {
    if (exists(name)) left.add_unobserved(name);
  }
  return record;
}

}  // namespace

void Expect(const Call& call, Changes predicted, const State& state, Dispatch& dispatch) {
  const Action& action = state.world().role().actions[call.action];
  dispatch.call = call;
  for (const Change& change : predicted) {
    dispatch.before.push_back({change.slot, state.Get(change.slot)});
  }
  dispatch.predicted = std::move(predicted);
  if (!action.observes.empty()) dispatch.observed = Observed(call, state);
  if (!action.forgets.empty()) dispatch.forgotten = Forgotten(call, state);
}

Changes WithForgotten(const Dispatch& dispatch, Changes report) {
  if (dispatch.forgotten.empty()) return report;
  Changes merged = dispatch.forgotten;
  for (Change& change : report) {
    if (FindChange(dispatch.forgotten, change.slot) == nullptr) merged.push_back(std::move(change));
  }
  std::ranges::sort(merged, {}, &Change::slot);
  return merged;
}

bool RememberExecution(const Dispatch& dispatch, const State& prior, const State& state,
                       absl::Time now, Memory& memory) {
  const bool confirmed = RememberEffects(dispatch, prior, state, now, memory);
  if (confirmed) ClearMisses(dispatch.call, state.world(), memory);
  StartCooldown(dispatch.call, state.world(), now, memory);
  RememberUndone(dispatch.undoes, memory);
  return confirmed;
}

bool Reconcile(const State& state, std::span<const Goal> goals, Memory& memory) {
  if (memory.empty()) return false;
  const bool confirmed = ConfirmEffects(state, memory);
  LiftSuspensions(state, memory);
  EndCommitments(goals, state, memory);
  ForgetRestored(goals, state, memory);
  return confirmed;
}

void ForgetWhatIsGone(const World& world, std::span<const Goal> goals, Memory& memory) {
  memory.EraseIf([&](const v1::MemoryEntry& record) {
    if (record.has_call()) return !TryFindCall(record.call(), world);
    if (record.has_undone()) return !HasGoal(goals, world.role(), record.undone().goal());
    if (record.has_commitment()) return !HasGoal(goals, world.role(), record.commitment().goal());
    return record.has_suspension() &&
           !world.role().action_ids.contains(record.suspension().action());
  });
  const Memory before = memory;
  for (const auto& [number, record] : before.entries()) {
    std::optional<v1::MemoryEntry> left = WithoutLostVariables(record->attempt(), world);
    if (!left) continue;
    const v1::Attempt& attempt = left->attempt();
    if (!attempt.failed() && attempt.unconfirmed().empty() && attempt.unobserved().empty()) {
      memory.Erase(number);
    } else {
      memory.Replace(number, *std::move(left));
    }
  }
}

absl::Status MakeRoom(absl::Time now, Memory& memory) {
  if (!IsFull(memory)) return absl::OkStatus();
  memory.EraseIf([&](const v1::MemoryEntry& record) {
    if (record.has_attempt()) {
      return !record.attempt().has_deadline() &&
             ReadTime(record.attempt().end_time()) < now - kLeastKeyLife;
    }
    const v1::CallRecord& call = record.call();
    return record.has_call() && !call.given_up() && !call.has_backoff_end_time() &&
           !call.has_cooldown_end_time();
  });
  if (!IsFull(memory)) return absl::OkStatus();
  return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
               absl::StrCat("the instance remembers too many steps that failed or whose effects "
                            "were never reported (the limits are ",
                            kMaxMemoryEntries, " entries and ", kMaxMemoryBytes >> 20,
                            " MiB); report their effects, or wait until they are a day old"));
}

void Recall(const Memory& memory, const State& state, absl::Time now, PlanQuery& query) {
  if (memory.empty()) return;
  const World& world = state.world();
  for (const auto& [number, record] : memory.entries()) {
    if (record->has_suspension()) {
      const auto action = world.role().action_ids.find(record->suspension().action());
      if (action != world.role().action_ids.end()) query.suspended.push_back(action->second);
    } else if (record->call().has_cooldown_end_time()) {
      const absl::Duration left = ReadTime(record->call().cooldown_end_time()) - now;
      const std::optional<Call> call = TryFindCall(record->call(), world);
      if (!call || left <= absl::ZeroDuration()) continue;
      query.cooldowns.push_back({*call, absl::ToDoubleSeconds(left)});
    }
  }
  SortUnique(query.suspended);
  query.undone = UndoneParts(memory);
  query.committed = CommittedGoals(memory);
  query.pending = ExpectedChanges(Expected::kPending, state, memory);
  query.awaited = AwaitedSlots(world, memory);
}

std::vector<ObjectId> ObjectsOfOpenAttempts(const Memory& memory, const World& world) {
  std::vector<ObjectId> objects;
  for (const auto& [number, record] : memory.entries()) {
    if (!record->has_attempt() || record->attempt().pending()) continue;
    if (const std::optional<Call> call = TryFindCall(record->attempt(), world)) {
      objects.insert(objects.end(), call->arguments.begin(), call->arguments.end());
    }
  }
  SortUnique(objects);
  return objects;
}

void TakeBackSetbacks(Memory& memory) {
  memory.EraseIf(
      [](const v1::MemoryEntry& record) { return record.has_call() || record.has_suspension(); });
}

}  // namespace surefoot
